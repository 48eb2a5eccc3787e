import { z } from "zod";
import { matchesGlob } from "@forgehand/git";
import { orAbsent } from "../answers.ts";
import { type MergeRules, NO_RULES } from "../merge-rules.ts";
import { encodePath, routesByName } from "../routes.ts";
import { type GiteaApi, listOf } from "./api.ts";

const branch = z.object({
  protected: z.boolean(),
  required_approvals: z.number(),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
});
const protection = z.object({
  rule_name: z.string(),
  enable_push: z.boolean(),
  require_signed_commits: z.boolean(),
  block_on_outdated_branch: z.boolean(),
  block_on_official_review_requests: z.boolean(),
  protected_file_patterns: z.string(),
});
type Protection = z.infer<typeof protection>;

/** The rules come in the order in which Gitea tries them. */
const ruleFor = (rules: Protection[] | null, name: string) =>
  rules?.find(({ rule_name }) => matchesGlob(rule_name, name));

/** For a kind of key that it does not have, Gitea gives an empty text or an error, by version. */
async function canSignMerges(api: GiteaApi, repo: string): Promise<boolean> {
  const ask = (kind: string) =>
    orAbsent(api.send({ method: "GET", path: `/api/v1${repo}/signing-key.${kind}`, mayFail: true }), "forge_error");
  return (await Promise.all(["gpg", "pub"].map(ask))).some((answer) => answer?.body.length);
}

/** A writer sees the approvals and statuses that a branch needs. The rest is for the repository's administrators. */
export async function readMergeRules(
  api: GiteaApi,
  product: string,
  repo: string,
  base: string,
  work: string,
): Promise<MergeRules> {
  const routes = routesByName(api, repo);
  const [seen, rules] = await Promise.all([
    routes.get(`/branches/${encodePath(base)}`, branch),
    orAbsent(routes.get("/branch_protections", listOf(protection)), "forge_refused"),
  ]);
  const obstacles: MergeRules["obstacles"] = [];
  const onWork = ruleFor(rules, work);
  if (onWork?.enable_push === false) {
    obstacles.push({
      message: `The rule ${onWork.rule_name} forbids pushes to the bot's branches, such as ${work}.`,
      remedy: "Narrow that rule's pattern, or let the bot push under it.",
    });
  }
  if (!seen.protected) return { ...NO_RULES, needsSignatures: onWork?.require_signed_commits ?? false, obstacles };

  const rule = ruleFor(rules, base);
  if (rule?.require_signed_commits && !(await canSignMerges(api, routes.repo))) {
    obstacles.push({
      message: `${base} requires signed commits, and ${product} has no key to sign a merge with.`,
      remedy: "Set SIGNING_KEY and MERGES under [repository.signing] in its app.ini.",
    });
  }
  return {
    approvals: seen.required_approvals,
    statuses: seen.enable_status_check ? seen.status_check_contexts : [],
    needsSignatures: rule ? rule.require_signed_commits || Boolean(onWork?.require_signed_commits) : null,
    others: [
      rule?.block_on_outdated_branch && "a branch that a person has brought up to date",
      rule?.block_on_official_review_requests && "an answer to every request for review",
      rule?.protected_file_patterns && `no change to ${rule.protected_file_patterns}`,
    ].flatMap((demand) => demand || []),
    obstacles,
  };
}
