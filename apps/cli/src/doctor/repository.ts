import { Fault, isFault } from "@forgehand/shared/fault";
import type { ForgeSetup } from "@forgehand/forges";
import type { GitRemote } from "@forgehand/git";
import { ok, skip, type Verdict, warn } from "@forgehand/config";
import { fetchTip, withScratch } from "./scratch-repository.ts";

/** A repository in which the bot can open pull requests. */
export type Usable = { fullName: string; base: string; botCanChangeBase: boolean | null; git: GitRemote };

export async function findUsable(
  forge: ForgeSetup,
  bot: string,
  repo: string,
  wantedBase: string | null,
): Promise<Usable> {
  const facts = await forge.findRepository(repo);
  if (!facts) {
    throw new Fault("repository_unusable", `${bot} cannot see a repository ${repo}.`, {
      remedy: `Check the name. Is it private? ${forge.howTo.grantAccess(repo, bot)}`,
    });
  }
  const { fullName, obstacle, git } = facts;
  if (obstacle) throw new Fault("repository_unusable", `${bot} cannot work in ${fullName}.`, { remedy: obstacle });
  const base = wantedBase ?? facts.defaultBranch;
  const branch = await forge.findBranch(fullName, base);
  if (!branch) {
    throw new Fault("base_missing", `${fullName} has no branch ${base}.`, {
      remedy: "Push it, or set the project's base to a branch that is there.",
    });
  }
  return { fullName, base, botCanChangeBase: branch.botCanChange, git };
}

export const judgeAccess = ({ fullName }: Usable) => ok(`The bot can push to ${fullName} and open pull requests.`);

/** Fetches the base branch, and lets `read` look at it too. */
export function judgeContents(
  repo: Usable,
  read?: (gitDir: string, commit: string) => Promise<void>,
): Promise<Verdict> {
  return withScratch(async (cache) => {
    const base = await fetchTip(cache, repo.git, repo.base);
    await read?.(cache, base);
    return ok(`Git can fetch ${repo.base}.`);
  }).catch((error: unknown) => {
    if (!isFault(error, "git_slow")) throw error;
    return warn(error.message, "If the repository is large, that is all: a run gives it fifteen minutes.");
  });
}

export function judgeBase(forge: ForgeSetup, { fullName, base, botCanChangeBase }: Usable): Verdict {
  if (botCanChangeBase === null)
    return skip(
      `${base} has rules, but the bot cannot see what they allow. They should require an approved pull request.`,
    );
  if (!botCanChangeBase) return ok(`${base} is protected from the bot.`);
  return warn(
    `The bot's token could merge into or push to ${base}. Forgehand never does, but a stolen token could.`,
    forge.howTo.protectBranch(fullName, base),
  );
}

export function judgeChecks(project: string, checks: string[]): Verdict {
  if (checks.length > 0) return ok(`Work must pass: ${checks.join("; ")}`);
  return warn(
    "There are no checks, so pull requests are opened untested.",
    `List the commands that must pass under projects.${project}.checks.`,
  );
}
