import { z } from "zod";
import { orAbsent } from "../answers.ts";
import type { MergeRules } from "../merge-rules.ts";
import { repoPath, routesByName } from "../routes.ts";
import { githubApi, type Server } from "./routes.ts";

const classic = z.object({
  protection: z
    .object({
      enabled: z.boolean().optional(),
      required_status_checks: z.object({ contexts: z.string().array() }).optional(),
    })
    .optional(),
});
const rule = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_approving_review_count: z.number(),
      require_code_owner_review: z.boolean(),
      required_review_thread_resolution: z.boolean(),
      required_status_checks: z.object({ context: z.string() }).array(),
      strict_required_status_checks_policy: z.boolean(),
    })
    .partial()
    .default({}),
});

const DEMANDS = new Map([
  ["required_linear_history", "a squash or a rebase"],
  ["merge_queue", "a turn in the merge queue"],
  ["required_deployments", "a successful deployment"],
  ["workflows", "the required workflows"],
  ["code_scanning", "the results of code scanning"],
  ["commit_message_pattern", "commit messages that match a pattern"],
  ["commit_author_email_pattern", "an author's address that matches a pattern (see commits.email)"],
  ["committer_email_pattern", "a committer's address that matches a pattern (see commits.email)"],
]);
const AGAINST_PUSHES = ["creation", "update", "pull_request"];

/** Anyone sees the rulesets. Of a classic protection, all but the required statuses is for administrators. */
export async function readMergeRules(server: Server, repo: string, base: string, work: string): Promise<MergeRules> {
  const home = repoPath(repo);
  const api = githubApi(server, home);
  // A plan or a server that has no rulesets refuses the route.
  const rulesOn = async (name: string) =>
    (await orAbsent(
      api.pages(`${home}/rules/branches/${encodeURIComponent(name)}`, {}, rule.array()),
      "forge_refused",
    )) ?? [];
  const [{ protection }, onBase, onWork] = await Promise.all([
    routesByName(api, repo).get(`/branches/${encodeURIComponent(base)}`, classic),
    rulesOn(base),
    rulesOn(work),
  ]);
  const settings = onBase.map(({ parameters }) => parameters);
  const statuses = settings.flatMap((each) => each.required_status_checks ?? []).map(({ context }) => context);
  const others = onBase.flatMap(({ type, parameters }) => [
    DEMANDS.get(type),
    parameters.require_code_owner_review && "a code owner's approval",
    parameters.required_review_thread_resolution && "every conversation resolved",
    parameters.strict_required_status_checks_policy && "a branch that a person has brought up to date",
  ]);
  const needsSignatures = [...onBase, ...onWork].some(({ type }) => type === "required_signatures");
  const barring = onWork.find(({ type }) => AGAINST_PUSHES.includes(type));
  const barred = barring && {
    message: `A ruleset's ${barring.type} rule covers the bot's branches, such as ${work}.`,
    remedy: "Leave forgehand/**/* out of that ruleset, unless the bot may bypass it.",
  };
  return {
    approvals: Math.max(0, ...settings.map((each) => each.required_approving_review_count ?? 0)),
    statuses: [...new Set([...(protection?.required_status_checks?.contexts ?? []), ...statuses])],
    needsSignatures: needsSignatures || (protection?.enabled ? null : false),
    others: [...new Set(others.flatMap((demand) => demand || []))],
    obstacles: barred ? [barred] : [],
  };
}
