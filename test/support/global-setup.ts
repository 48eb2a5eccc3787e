import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { BOT_SCOPES, createAccount, findGitea, startGitea } from "../../apps/demo/src/gitea/index.ts";
import { buildCli } from "./build.ts";
import { giteaSigning } from "./gitea-signing.ts";
import { startTestPostgres } from "./postgres.ts";

/** One Postgres, one Gitea and one fresh build serve all whole-system tests. Each test has its own database and repository. */
export default async function setup({ provide }) {
  // Inside the checkout, where the bundle finds its packages and assets.
  const builds = resolve("node_modules/.cache/forgehand");
  await mkdir(builds, { recursive: true });
  const build = await mkdtemp(join(builds, "test-"));
  const cli = await buildCli(build);

  const binary = await findGitea({ env: process.env, onProgress: console.log });
  const signing = await giteaSigning();
  // The small page size makes every test meet a server that caps pages below what was asked.
  const git = { PATH: process.env.TEST_GITEA_GIT ?? "git" };
  const settings = {
    api: { MAX_RESPONSE_ITEMS: "5" },
    actions: { ENABLED: true },
    // With Actions on, each comment has Gitea look for workflows with several git processes. A test can switch them on.
    repository: { DEFAULT_REPO_UNITS: "repo.code,repo.issues,repo.pulls" },
    git,
    "repository.signing": signing.settings,
  };
  const [postgres, gitea] = await Promise.all([startTestPostgres(), startGitea({ binary, settings })]);

  provide("accounts", {
    operator: await createAccount(gitea, "operator"),
    colleague: await createAccount(gitea, "colleague"),
    writer: await createAccount(gitea, "writer"),
    outsider: await createAccount(gitea, "outsider"),
    bot: await createAccount(gitea, "forgehand", BOT_SCOPES),
  });
  provide("cli", cli);
  provide("postgresUrl", postgres.url);
  provide("postgresPidFile", postgres.pidFile);
  provide("gitea", { url: gitea.url, admin: gitea.admin });
  return () =>
    Promise.all([postgres.stop(), gitea.stop(), signing.remove(), rm(build, { recursive: true })]).then(() => {});
}
