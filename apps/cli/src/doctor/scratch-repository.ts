import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Fault } from "@forgehand/shared/fault";
import { formatOf, git, type GitRemote, remoteEnvironment, tryGit, useFormat } from "@forgehand/git";

const TRANSFER_DEADLINE_MS = 90_000;

/** A bare repository that is thrown away afterwards. */
export async function withScratch<T>(use: (gitDir: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "forgehand-scratch-"));
  try {
    await git(folder, ["init", "--quiet", "--bare", "--template="]);
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Gives what git printed. Throws `git_refused`, or `git_slow` when the time runs out. */
export async function transfer(gitDir: string, remote: GitRemote, args: string[], refspec: string): Promise<string> {
  const signal = AbortSignal.timeout(TRANSFER_DEADLINE_MS);
  const options = { env: remoteEnvironment(remote), signal };
  const result = await tryGit(gitDir, [...args, "--quiet", "--", remote.url, refspec], options).catch(
    (error: unknown) => {
      if (!signal.aborted) throw error;
      throw new Fault("git_slow", `git ${args[0]} did not end in ${TRANSFER_DEADLINE_MS / 1_000} s.`);
    },
  );
  if (result.ok) return result.stdout;
  throw new Fault("git_refused", `The API answers, but git ${args[0]} failed: ${result.stderr.trim().slice(-300)}`, {
    remedy: `Git over HTTP must work at ${remote.url}. Check that it is switched on, and that any proxy passes it.`,
  });
}

/** Has an empty scratch repository name its objects as the remote does. */
export async function matchFormat(gitDir: string, remote: GitRemote, branch: string): Promise<void> {
  const [tip = ""] = (await transfer(gitDir, remote, ["ls-remote"], `refs/heads/${branch}`)).split("\t");
  await useFormat(gitDir, formatOf(tip));
}

/** Fetches the tip of a branch without its history, and gives the commit. */
export async function fetchTip(gitDir: string, remote: GitRemote, branch: string): Promise<string> {
  await matchFormat(gitDir, remote, branch);
  await transfer(gitDir, remote, ["fetch", "--depth=1", "--no-tags"], `refs/heads/${branch}:refs/tip`);
  return git(gitDir, ["rev-parse", "refs/tip"]);
}
