import { Fault } from "@forgehand/shared/fault";
import { checkForDamage } from "./damage.ts";
import { type GitOptions, type GitResult, memoryCapMib, spawnGit, subcommandOf } from "./spawn-git.ts";

/** Runs git on one of Forgehand's own bare repositories. Throws `cache_damaged` rather than answer from a damaged cache. */
export async function tryGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const result = await spawnGit(gitDir, args, options);
  await checkForDamage(gitDir, result.stderr, args);
  return result;
}

export function gitFault(args: string[], result: { stderr: string }): Fault {
  const capMib = memoryCapMib(args);
  if (capMib && /^fatal: .*(?:out of memory|cannot allocate memory)/im.test(result.stderr))
    return new Fault("too_large", `a change that takes git more than ${capMib} MiB to list`);
  const command = subcommandOf(args);
  return new Fault("git_failed", `git ${command} failed: ${result.stderr.trim().slice(-500)}`, { transient: true });
}

/** As `tryGit`, for a command whose failure is an answer. A failure of the machine's is none, and throws. */
export async function askGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const result = await tryGit(gitDir, args, options);
  if (result.systemError) throw gitFault(args, result);
  return result;
}

/** As `tryGit`, but gives the trimmed output or throws. */
export async function git(gitDir: string, args: string[], options: GitOptions = {}): Promise<string> {
  const result = await tryGit(gitDir, args, options);
  if (!result.ok) throw gitFault(args, result);
  return result.stdout.trim();
}
