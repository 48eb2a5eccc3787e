// What would keep the bot's pull requests from merging.
import { ok, type ProjectConfig, type Verdict, warn } from "@forgehand/config";
import { type ForgeSetup, sameLogin } from "@forgehand/forges";
import { identityOf } from "@forgehand/git";
import type { Usable } from "./repository.ts";

/** Stands for all the bot's branches, whose rules are asked for by name. */
const WORK_BRANCH = "forgehand/issue-1/m1-1";

type Target = Pick<Usable, "fullName" | "base">;

export async function judgeCommits(
  forge: ForgeSetup,
  { fullName }: Target,
  { commits }: ProjectConfig,
): Promise<Verdict> {
  const { name, email } = await identityOf(commits, () => forge.botIdentity(fullName));
  const key = commits.signingKeyFile;
  if (!key) return ok(`Commits are by ${name} <${email}>, and unsigned.`);
  if ((await forge.listSigningKeys()).some((known) => known.startsWith(key.publicKey)))
    return ok(`Commits are by ${name} <${email}>, and signed with a key of the bot's account.`);
  return warn(
    `The bot's account does not have the key in ${key.path}, so its commits may show as unverified.`,
    forge.howTo.addSigningKey,
  );
}

export async function judgeMerging(
  forge: ForgeSetup,
  bot: string,
  { fullName, base }: Target,
  project: ProjectConfig,
): Promise<Verdict> {
  const { approvals, statuses, needsSignatures, others, ...rules } = await forge.readMergeRules(
    fullName,
    base,
    WORK_BRANCH,
  );
  const obstacles = [...rules.obstacles];
  const isSigned = project.commits.signingKeyFile !== null;
  const setting = `projects.${project.name}.commits.signingKeyFile`;
  if (needsSignatures && !isSigned)
    obstacles.unshift({ message: "The bot's commits are unsigned.", remedy: `Set ${setting} to a private SSH key.` });
  const people = approvals > 0 ? (await forge.listAssignable(fullName)).filter((login) => !sameLogin(login, bot)) : [];
  if (people.length < approvals) {
    obstacles.push({
      message: `Only ${people.length} of the repository's people can approve.`,
      remedy: "Give more people write access, or require fewer approvals.",
    });
  }

  const demands = [
    approvals > 0 && `${approvals} ${approvals === 1 ? "approval" : "approvals"}`,
    ...statuses.map((status) => `the status ${status}`),
    needsSignatures && "signed commits",
    ...others,
  ].flatMap((demand) => demand || []);
  const isUnsure = needsSignatures === null && !isSigned;
  const sentences = [
    demands.length > 0 && `A merge into ${base} needs ${demands.join(", ")}.`,
    ...obstacles.map(({ message }) => message),
    needsSignatures === null && `${base} has further rules that only an administrator can see.`,
    isUnsure && `If they require signed commits, set ${setting}: the bot's are unsigned.`,
  ].flatMap((sentence) => sentence || []);
  const message = sentences.join(" ") || `No rule of ${base} keeps a pull request from merging.`;
  if (obstacles.length > 0) return warn(message, obstacles.map(({ remedy }) => remedy).join(" "));
  return ok(message);
}
