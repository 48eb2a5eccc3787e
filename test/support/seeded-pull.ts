import { inject } from "vitest";
import { forgejoForge } from "../../packages/forges/src/forgejo/index.ts";
import { giteaForge } from "../../packages/forges/src/gitea/index.ts";
import { apiOf } from "./issue.ts";
import { until } from "./until.ts";

const NO_BACKOFF = { admit: async () => async () => {}, failed: async () => 0 };

/** The adapter by itself, through the world's proxy. */
export function adapterOf(world, role = "bot") {
  const { token } = inject("accounts")[role];
  const config = { ...world.config.forges.main, name: "main", token, settleMs: 2_000, webhookSecret: null };
  const { id, fullName } = world.repository;
  const open = config.kind === "forgejo" ? forgejoForge : giteaForge;
  return open(config, null, NO_BACKOFF).repository({ remoteId: String(id), fullName });
}

/** For what Gitea's API has no route for. What it gives reads a page, or posts the form that a browser would. */
export async function signIn(role) {
  const { login, password } = inject("accounts")[role];
  const cookies = new Map();
  async function visit(page, form) {
    const response = await fetch(inject("gitea").url + page, {
      redirect: "manual",
      headers: { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") },
      ...(form && { method: "POST", body: new URLSearchParams({ ...form, _csrf: cookies.get("_csrf") ?? "" }) }),
    });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(";")[0].split("="));
    const text = await response.text();
    if (response.status >= 400) throw new Error(`${page} answered ${response.status}`);
    return text;
  }
  await visit("/user/login", { user_name: login, password });
  await visit("/user/settings");
  return visit;
}

const postForm = async (role, path, fields) => (await signIn(role))(path, fields);

/** Opens a pull request as the bot, with three lines in hello.txt, and gives what people can do to it. */
export async function openPull(world, { branch = "work", draft = false, files = {} } = {}) {
  if (!world.repository) await world.createRepository();
  const { fullName } = world.repository;
  const repo = `/repos/${fullName}`;
  async function commit(added, where) {
    const changes = Object.entries(added).map(([path, text]) => ({ operation: "create", path, content: btoa(text) }));
    return (await apiOf("operator").post(`${repo}/contents`, { ...where, files: changes })).commit.sha;
  }
  const head = await commit({ "hello.txt": "one\ntwo\nthree\n", ...files }, { new_branch: branch });
  const wanted = { branch, base: "main", title: "Say hello", body: "", draft };
  const { number } = await adapterOf(world).createPull(wanted);
  const path = `${repo}/pulls/${number}`;

  return {
    number,
    branch,
    head,
    path,
    commit: (added, to = branch) => commit(added, { branch: to }),
    /** `notes` is text by line of hello.txt. */
    review: (role, event, body, notes = {}) =>
      apiOf(role).post(`${path}/reviews`, {
        event,
        body,
        comments: Object.entries(notes).map(([line, text]) => ({ path: "hello.txt", new_position: +line, body: text })),
      }),
    reply: (role, review, line, content) =>
      postForm(role, `/${fullName}/pulls/${number}/files/reviews/comments`, {
        origin: "timeline",
        side: "proposed",
        path: "hello.txt",
        single_review: "true",
        reply: review.id,
        line,
        content,
      }),
    status: (context, state, more = {}, sha = head) =>
      apiOf("operator").post(`${repo}/statuses/${sha}`, { context, state, ...more }),
  };
}

/** An item with a pull request, for `intake` running by itself. The row is the one that the publisher would add. */
export async function watchedPull(world, options) {
  const issue = await world.assignedIssue();
  const pull = await openPull(world, options);
  const intake = await world.serve(["intake"], world.port);
  const { id } = await until("the item", async () => (await world.sql(`SELECT id FROM "Item"`))[0]);
  await world.sql(`
    INSERT INTO "PullRequest" ("itemId", number, branch) VALUES ('${id}', ${pull.number}, '${pull.branch}');
    INSERT INTO "Hint" ("repositoryId", issue, pull) SELECT "repositoryId", issue, ${pull.number} FROM "Item"`);
  // In place of the publisher's wake-up.
  await issue.edit({ body: "The project should greet." });

  const events = async (...types) =>
    (await world.sql(`SELECT payload FROM "Event" WHERE "itemId" = '${id}' ORDER BY id`))
      .map(({ payload }) => payload)
      .filter(({ type }) => types.includes(type));
  const reads = (what, matches) =>
    until(`a reading with ${what}`, async () => {
      const last = (await events("pull.read")).at(-1)?.reading;
      return last && matches(last) && last;
    });
  const hears = (text) =>
    until(`the feedback "${text}"`, async () => (await events("pull.feedback")).some((event) => event.text === text));
  await reads("the head", ({ head }) => head === pull.head);
  return { issue, pull, intake, events, reads, hears };
}
