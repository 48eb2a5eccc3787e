// The two forges as an operator uses them and sees them. Each gives a project its repository, behind a proxy.
import { expect } from "vitest";
import { startForgeProxy } from "../support/forge-proxy.ts";
import { githubScene } from "../support/github.ts";
import { apiOf, issueOn } from "../support/issue.ts";
import { WEBHOOK_SECRET } from "../support/world.ts";

const ISSUE = { title: "Add a greeting", body: "The project should say hello." };
const MAX_PAGES = 20;
const STATUS = "<!-- forgehand:v1 status -->";
/** These fetch commits, links to LFS objects or a token. */
const READS = /\/(?:git-upload-pack|objects\/batch|access_tokens)$/;

function writeIn({ method, path, text }) {
  const [route] = path.split("?");
  if (method === "GET" || READS.test(route) || text.startsWith('{"query":"query')) return null;
  const inRepository = route.split(/story-\w+|team\/shop/).at(-1);
  const unnumbered = inRepository.replace(/[\da-f]{64}/, "OID").replace(/\d+/g, "N");
  const forWhom = text.startsWith('{"team_reviewers"') ? " for a team" : "";
  return `${method} ${unnumbered.replace(/^\.git/, "")}${forWhom}`;
}

const FRONT = { queue: "publisher", writeIn };

/** What is alike on both, since Gitea's API began as a copy of GitHub's. */
function common({ eventually }, ask, bot) {
  const byBot = (rows) => rows.filter(({ user }) => user?.login === bot);
  const comments = async (number) => byBot(await ask("GET", `/issues/${number}/comments?per_page=100`));
  const said = async (number) => (await comments(number)).filter(({ body }) => !body.startsWith(STATUS));

  async function list(path) {
    const rows = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const more = await ask("GET", `${path}${path.includes("?") ? "&" : "?"}page=${page}`);
      // Gitea answers null past the end of a timeline.
      if (!more?.length) return rows.sort((one, other) => (one.number ?? one.id) - (other.number ?? other.id));
      rows.push(...more);
    }
    throw new Error(`${path} has more than ${MAX_PAGES} pages.`);
  }

  return {
    ask,
    list,
    byBot,
    said: async (number) => (await said(number)).map(({ body }) => body),
    say: (number, body) => ask("POST", `/issues/${number}/comments`, { body }),
    issues: async () => (await list("/issues?state=all")).filter((issue) => !issue.pull_request),
    pulls: () => list("/pulls?state=all"),
    reviews: async (number) => byBot(await list(`/pulls/${number}/reviews`)),
    file: async (path, ref) => atob((await ask("GET", `/contents/${path}?ref=${encodeURIComponent(ref)}`)).content),
    reactionsTo: async ({ id }) =>
      byBot((await ask("GET", `/issues/comments/${id}/reactions`)) ?? []).map(({ content }) => content),
    hears: (number, text) =>
      eventually(`the bot to say "${text}"`, async () => (await said(number)).find(({ body }) => body.includes(text))),
    /** The bot's comments there are these, once each and in this order, and one `status` if that is given. */
    async expectSaid(number, { status }, ...texts) {
      const bodies = (await comments(number)).map(({ body }) => body);
      const holding = (wanted) => wanted.map((text) => expect.stringContaining(text));
      expect(bodies.filter((body) => !body.startsWith(STATUS))).toEqual(holding(texts));
      expect(bodies.filter((body) => body.startsWith(STATUS))).toEqual(holding(status ? [status] : []));
    },
  };
}

/** Gives a repository to a new organisation, which is called as the one on GitHub is. Gives its new name. */
async function moveToTeam(fullName, name) {
  const api = apiOf("operator");
  await api.post("/orgs", { username: "team" });
  await api.post(`/repos/${fullName}/transfer`, { new_owner: "team" });
  const units = ["repo.code", "repo.pulls"];
  await api.post("/orgs/team/teams", { name, permission: "write", units, includes_all_repositories: true });
  return fullName.replace(/^[^/]+/, "team");
}

export async function onGitea(project, files = {}, { team } = {}) {
  const { world, settings, fronts, name } = project;
  const repository = await world.createRepository({ files: { "README.md": "# Story\n", ...files } });
  if (team) repository.fullName = await moveToTeam(repository.fullName, team);
  const { fullName } = repository;
  Object.assign(settings, { forge: "main", repo: fullName });
  fronts.push({ ...FRONT, product: "Gitea", proxy: world.proxy, project: name, under: fullName });
  const ask = (method, path, body) => apiOf("operator")[method.toLowerCase()](`/repos/${fullName}${path}`, body);
  const forge = common(project, ask, "forgehand");
  return {
    ...forge,
    repository,
    handedOver: { assignees: [{ login: "forgehand" }] },
    hasThreads: false,
    assignIssue: () => ask("POST", "/issues", { ...ISSUE, assignees: ["forgehand"] }),
    requestChanges(number, notes) {
      const comments = notes.map(({ line, ...note }) => ({ ...note, new_position: line }));
      return ask("POST", `/pulls/${number}/reviews`, { event: "REQUEST_CHANGES", body: "See my notes.", comments });
    },
    async notes(number) {
      const reviews = await forge.reviews(number);
      return (await Promise.all(reviews.map(({ id }) => ask("GET", `/pulls/${number}/reviews/${id}/comments`)))).flat();
    },
    askedToReview: async (number) =>
      (await forge.list(`/issues/${number}/timeline`))
        .filter(({ type }) => type === "review_request")
        .map(({ assignee, assignee_team }) => assignee?.login ?? assignee_team.name),
    addBranch: (branch) => ask("POST", "/branches", { new_branch_name: branch }),
    merge: (number) => issueOn({ repository }, number).mergePull(number),
    lfsContents: (paths) => Promise.all(paths.map((path) => ask("GET", `/media/${path}`))),
  };
}

/** The bot is an App, which is handed an issue by its label. */
export async function onGitHub(project, files = {}, { team } = {}) {
  const { world, fronts, name, whenFinished } = project;
  const options = { app: true, files: { "README.md": "# Story\n", ...files }, whenFinished };
  const { github, bot, repository, ask, settings } = await githubScene(options);
  if (team) github.addTeam(repository, team);
  const [site, storage] = await Promise.all([startForgeProxy(github.url), startForgeProxy(github.storageUrl)]);
  for (const proxy of [site, storage]) whenFinished(() => proxy.close());
  Object.assign(project.settings, { forge: name, repo: repository.fullName });
  world.config.operators.lead[name] = "operator";
  world.config.forges[name] = { ...settings, url: site.url, webhookSecret: WEBHOOK_SECRET, poll: "4s" };
  const config = {
    url: `http://127.0.0.1:${world.port}/webhooks/${name}`,
    secret: WEBHOOK_SECRET,
    content_type: "json",
  };
  await ask("POST", "/hooks", { events: ["*"], config });

  /** The links to LFS objects would lead round the proxies. */
  function throughProxies(response) {
    if (!response.body.includes('"actions":')) return response;
    const body = String(response.body).replaceAll(`${github.url}/`, `${site.url}/`);
    return { ...response, body: body.replaceAll(`${github.storageUrl}/`, `${storage.url}/`) };
  }

  const forge = common(project, ask, bot.login);
  const front = { ...FRONT, product: "GitHub", project: name };
  fronts.push({ ...front, proxy: site, alter: throughProxies }, { ...front, proxy: storage });
  return {
    ...forge,
    handedOver: { labels: [{ name: "forgehand" }] },
    hasThreads: true,
    assignIssue: () => ask("POST", "/issues", { ...ISSUE, labels: ["forgehand"] }),
    requestChanges(number, notes) {
      const comments = notes.map((note) => ({ ...note, side: "RIGHT" }));
      return ask("POST", `/pulls/${number}/reviews`, { event: "REQUEST_CHANGES", body: "See my notes.", comments });
    },
    notes: async (number) => forge.byBot(await forge.list(`/pulls/${number}/comments`)),
    askedToReview: async (number) =>
      (await forge.list(`/issues/${number}/timeline`))
        .filter(({ event }) => event === "review_requested")
        .map(({ requested_reviewer, requested_team }) => requested_reviewer?.login ?? requested_team.slug),
    addBranch: async (branch) =>
      ask("POST", "/git/refs", {
        ref: `refs/heads/${branch}`,
        sha: (await ask("GET", "/git/ref/heads/main")).object.sha,
      }),
    merge: (number) => ask("PUT", `/pulls/${number}/merge`, {}),
    lfsContents: async () => github.lfsObjects(repository).sort(),
  };
}
