import { expect, onTestFinished } from "vitest";
import { githubForge } from "../../packages/forges/src/github/index.ts";
import { startGitHub } from "../forge/github/server/index.ts";
import { until } from "./until.ts";
import { WEBHOOK_SECRET } from "./world.ts";

/**
 * The local GitHub with a private repository, its people, and the bot: an `app`, or an account with this `token`.
 * A concurrent test gives its own `onTestFinished` as `whenFinished`.
 */
export async function githubScene({
  app = false,
  token,
  files = { "README.md": "# Story\n" },
  whenFinished = onTestFinished,
  ...options
} = {}) {
  const github = await startGitHub(options);
  whenFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const people = { operator: github.createUser("operator"), writer: github.createUser("writer") };
  const bot = app ? github.createApp("forgehand") : github.createUser("forgehand", token);
  const collaborators = { operator: "admin", writer: "write", ...(!app && { forgehand: "write" }) };
  const repository = github.createRepository("team", "shop", { private: true, collaborators, files });
  if (app) bot.install(repository);

  /** A person's request about the repository. */
  async function ask(method, path, body, role = "operator") {
    const response = await fetch(`${github.apiUrl}/repos/${repository.fullName}${path}`, {
      method,
      headers: { authorization: `Bearer ${people[role].token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  }

  const login = app ? { app: { id: String(bot.id), privateKey: bot.privateKey } } : { token: bot.token };
  const settings = { kind: "github", url: github.url, ...login };

  /** The adapter by itself. `pauses` gathers what it asks of the shared back-off. */
  function adapter(more = {}) {
    const pauses = [];
    const backoff = { admit: async () => async () => {}, failed: async (_, asked) => (pauses.push(asked), 0) };
    const config = { name: "hub", token: null, app: null, label: "forgehand", webhookSecret: null, settleMs: 2_000 };
    const forge = githubForge({ ...config, ...settings, ...more }, null, backoff);
    const address = { remoteId: String(repository.id), fullName: repository.fullName };
    return { forge, address, remote: forge.repository(address), pauses };
  }

  return { github, bot, repository, ask, settings, adapter };
}

/** Gives the world a second forge, and on it the project `shop`. */
export async function joinGitHub(world, { webhooks = true, ...options } = {}) {
  const scene = await githubScene(options);
  const { ask, bot, repository } = scene;
  const news = webhooks ? { webhookSecret: WEBHOOK_SECRET, poll: "4s" } : { poll: "500ms" };
  world.config.forges.hub = { ...scene.settings, ...news, settle: "2s" };
  world.config.operators.lead.hub = "operator";
  world.config.projects.shop = { forge: "hub", repo: repository.fullName, vm: "local", agent: "script" };
  const config = { url: `http://127.0.0.1:${world.port}/webhooks/hub`, secret: WEBHOOK_SECRET, content_type: "json" };
  if (webhooks) await ask("POST", "/hooks", { events: ["*"], config });

  function issueAt(number) {
    const item = async () => (await world.api("/api/items?project=shop")).items.find((each) => each.issue === number);
    const botComments = async (on = number) =>
      (await ask("GET", `/issues/${on}/comments?per_page=100`)).filter(({ user }) => user.login === bot.login);
    const hears = (text, on) =>
      until(`the bot to say "${text}"`, async () =>
        (await botComments(on)).find(({ body }) => body.includes(text) && !body.includes("Forgehand status")),
      );
    return {
      number,
      botComments,
      hears,
      say: (body) => ask("POST", `/issues/${number}/comments`, { body }),
      /** Waits until the item waits for this, and the whole of any ask about it is on the issue. */
      async waitsFor(waitingFor, rev) {
        let seen;
        await until(
          () => `${waitingFor}; the item is ${JSON.stringify(seen)}`,
          async () => (seen = await item())?.waitingFor === waitingFor && (!rev || seen.ask.rev === rev),
        );
        return { ...seen, comment: seen.ask && (await hears(`ask/${seen.ask.rev} -->`)) };
      },
      async isDoneAndClosed() {
        await until(
          "the issue to be done and closed",
          async () => (await item()).stage === "done" && (await ask("GET", `/issues/${number}`)).state === "closed",
        );
        await until("the status to say so", async () =>
          (await ask("GET", `/issues/${number}/comments`)).some(({ body }) =>
            /Forgehand status\s+\*\*Done\./.test(body),
          ),
        );
      },
    };
  }

  async function openIssue(fields, role) {
    const wanted = { title: "Add a greeting", body: "The project should say hello.", ...fields };
    return issueAt((await ask("POST", "/issues", wanted, role)).number);
  }
  return { ...scene, issueAt, openIssue };
}
