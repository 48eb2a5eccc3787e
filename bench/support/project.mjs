import { randomBytes } from "node:crypto";
import { addWebhook, createRepository, giteaApi } from "../../apps/demo/src/gitea/index.ts";
import { startForgeProxy } from "../../test/support/forge-proxy.ts";
import { install } from "./installation.mjs";
import { now, waitFor } from "./timing.mjs";

const SECRET = "bench-only-webhook-secret";
const BUSY = `
  SELECT 1 FROM "Effect" WHERE "doneAt" IS NULL UNION ALL SELECT 1 FROM "Run" WHERE state <> 'ended'
  UNION ALL SELECT 1 FROM "Event" WHERE "handledAt" IS NULL AND "dueAt" IS NULL UNION ALL SELECT 1 FROM "Hint"
  UNION ALL SELECT 1 FROM "Repository" WHERE "dueAt" IS NOT NULL
  UNION ALL SELECT 1 FROM "Lease" WHERE "expiresAt" IS NOT NULL LIMIT 1`;

/** A repository on the lab's Gitea, as its operator uses it. */
export async function newRepository({ gitea }, webhookUrl, files = {}) {
  const name = `bench-${randomBytes(4).toString("hex")}`;
  const wanted = { name, files: { "README.md": "# Bench\n", ...files }, collaborators: [gitea.bot.login] };
  const { fullName } = await createRepository(gitea.url, gitea.operator, wanted);
  if (webhookUrl) await addWebhook(gitea.url, gitea.operator, fullName, { target: webhookUrl, secret: SECRET });
  const api = giteaApi(gitea.url, gitea.operator.token);
  const path = `/repos/${fullName}`;
  return {
    api,
    path,
    fullName,
    open: async (title = "Add a greeting") => (await api.post(`${path}/issues`, { title, body: "Say hello." })).number,
    assign: (issue) => api.patch(`${path}/issues/${issue}`, { assignees: [gitea.bot.login] }),
    say: (issue, body) => api.post(`${path}/issues/${issue}/comments`, { body }),
  };
}

/** An installation with one project, which hears by webhook and reaches Gitea through a proxy that times each request. */
export async function installProject(lab, backend, files) {
  const forgehand = await install(lab, backend);
  const proxy = await startForgeProxy(lab.gitea.url);
  lab.defer(() => proxy.close());
  const repository = await newRepository(lab, `http://127.0.0.1:${forgehand.port}/webhooks/main`, files);
  Object.assign(forgehand.config.forges.main, { url: proxy.url, webhookSecret: SECRET, poll: "1h" });
  forgehand.config.projects.demo.repo = repository.fullName;

  const project = {
    ...forgehand,
    ...repository,
    proxy,
    /** `{ line, text, began, ended }` of each request that has been answered. */
    requests: [],
    /** May change a request, or keep it from Gitea by returning false. */
    admits: () => true,
    async up() {
      const running = await forgehand.start("up");
      const polled = `SELECT 1 FROM "Repository" WHERE "polledAt" IS NOT NULL`;
      await waitFor("the first poll", async () => (await forgehand.sql(polled)).length > 0);
      return running;
    },
    answered: (pattern, since = 0, holding = "") =>
      waitFor(`a request like ${pattern}`, () =>
        project.requests.find(
          ({ line, text, began }) => began >= since && pattern.test(line) && text.includes(holding),
        ),
      ),
    settled: () => waitFor("Forgehand to rest", async () => (await forgehand.sql(BUSY)).length === 0, 50),
    commented: (issue, holding) => project.answered(new RegExp(`^POST .*/issues/${issue}/comments$`), 0, holding),
  };
  proxy.intercept("anything", async (request) => {
    if (!project.admits(request)) return;
    const began = now();
    await request.pass();
    project.requests.push({ line: `${request.method} ${request.path}`, text: request.text, began, ended: now() });
  });
  return project;
}

export const STATUS = "forgehand:v1 status";
export const PLAN = "forgehand:v1 ask/1";
export const FEED = /^GET .*\/issues\/search\?/;
export const CREATE_PULL = /^POST .*\/pulls$/;
