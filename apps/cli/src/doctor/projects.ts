import { type Config, type ForgeConfig, ok, type ProjectConfig, skip, type Verdict } from "@forgehand/config";
import { type ForgeSetup, openForgeSetup } from "@forgehand/forges";
import { examine, type Finding, hasFailure } from "./finding.ts";
import { judgeBot, judgeOperator } from "./forge.ts";
import { judgeCommits, judgeMerging } from "./merging.ts";
import { checkPrices } from "./prices.ts";
import { requireKind } from "./kind.ts";
import { findUsable, judgeAccess, judgeBase, judgeChecks, judgeContents, type Usable } from "./repository.ts";
import { type DeliveryWatch, judgeWebhook } from "./webhook.ts";

const TRANSFERS_DEADLINE_MS = 120_000;
const PROJECTS_AT_ONCE = 4;

type Reached = { config: ForgeConfig; forge: ForgeSetup; bot: string; watch: DeliveryWatch };

/** A forge, its token, its projects and its operators. */
export async function checkForge(all: Config, config: ForgeConfig, watch: DeliveryWatch): Promise<Finding[]> {
  const subject = `forges.${config.name}`;
  const forge = await openForgeSetup(config, all.caFile);
  const projects = [...all.projects.values()].filter((project) => project.forge === config.name);
  let bot = "";

  const identify = async () => ok(`${await requireKind(config, all.caFile)} answers at ${config.url}.`);
  const findings = [await examine({ check: "forge", subject }, identify)];
  async function signIn(): Promise<Verdict> {
    const account = await forge.checkToken();
    bot = account.login;
    return judgeBot(config, account);
  }
  if (!hasFailure(findings)) findings.push(await examine({ check: "token", subject }, signIn));
  if (hasFailure(findings)) {
    const untried = skip(`Not tried, since ${subject} fails.`);
    return [
      ...findings,
      ...projects.map(({ name }) => ({ check: "repository", subject: `projects.${name}`, ...untried })),
    ];
  }

  const results: Awaited<ReturnType<typeof checkProject>>[] = [];
  for (let from = 0; from < projects.length; from += PROJECTS_AT_ONCE) {
    const batch = projects.slice(from, from + PROJECTS_AT_ONCE);
    results.push(...(await Promise.all(batch.map((each) => checkProject({ config, forge, bot, watch }, each)))));
  }
  const repos = results.flatMap(({ repo }) => repo?.fullName ?? []);
  const operators = [...all.operators.values()].flatMap(({ name, accounts }) => {
    const login = accounts.get(config.name);
    const topic = { check: "operator", subject: `operators.${name}` };
    return login ? [examine(topic, () => judgeOperator(forge, login, bot, repos))] : [];
  });
  const limits = (await Promise.all(projects.map((project) => checkPrices(all, project)))).flat();
  return [...findings, ...(await Promise.all(operators)), ...results.flatMap((result) => result.findings), ...limits];
}

async function checkProject({ config, forge, bot, watch }: Reached, project: ProjectConfig) {
  const topic = (check: string) => ({ check, subject: `projects.${project.name}` });
  const found: { repo?: Usable } = {};
  const access = await examine(topic("repository"), async () => {
    found.repo = await findUsable(forge, bot, project.repo, project.base);
    return judgeAccess(found.repo);
  });
  const checks = { ...topic("checks"), ...judgeChecks(project.name, project.checks) };
  const { repo } = found;
  if (!repo) return { repo, findings: [access, checks] };

  const transfer = (check: string, look: () => Promise<Verdict>) => examine(topic(check), look, TRANSFERS_DEADLINE_MS);
  const contents = await transfer("git", () => judgeContents(repo));
  const merging = await Promise.all([
    examine(topic("commits"), () => judgeCommits(forge, repo, project)),
    examine(topic("merging"), () => judgeMerging(forge, bot, repo, project)),
  ]);
  const webhook = await transfer("webhook", () => judgeWebhook(config, forge, repo, watch));
  return {
    repo,
    findings: [access, contents, { ...topic("base"), ...judgeBase(forge, repo) }, ...merging, checks, webhook],
  };
}
