// A submodule's cache lies within its project's, and goes when that does.
import { join } from "node:path";
import { Fault, isFault } from "@forgehand/shared/fault";
import { openCacheAt, shortDigest } from "../cache.ts";
import { formatOf, useFormat } from "../format.ts";
import { type OpenRemote, remoteEnvironment } from "../remote.ts";
import { askGit, gitFault, tryGit } from "../run-git.ts";
import type { GitResult } from "../spawn-git.ts";
import { type ForgeRemote, tryTransfer } from "../transfer.ts";

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
const NO_SUCH_COMMIT = /not our ref|unadvertised object/;
const WANTS_LOGIN = /could not read Username|Authentication failed|repository '[^']*' not found|error: 40[134]\b/;
const ANSWER_DEADLINE_MS = 30_000;

/** Runs git against a submodule's repository. Throws `submodule_lacking`, whose message is a clause. */
export type Transport = (gitDir: string, command: string[], refspec: string) => Promise<GitResult>;

export const lacking = (why: string) => new Fault("submodule_lacking", why);

/** The forge's outage is thrown as such, since a run waits for its forge. */
export const forgeTransport =
  (remote: ForgeRemote, signal?: AbortSignal): Transport =>
  (gitDir, command, refspec) =>
    tryTransfer(gitDir, remote, { command, refspec, signal }).catch((error: unknown) => {
      if (!isFault(error, "git_refused")) throw error;
      throw lacking(`the forge would not let the bot fetch ${remote.url}. Give the bot read access to its code`);
    });

/** `silent` gathers the hosts that gave no answer, so that each is waited for once. */
export function openTransport(
  remote: OpenRemote,
  silent: Set<string>,
  remedy: string,
  signal?: AbortSignal,
): Transport {
  const { host } = new URL(remote.url);
  const env = remoteEnvironment(remote);
  return async (gitDir, command, refspec) => {
    if (!silent.has(host)) {
      // Git by itself waits five minutes for a connection that a firewall drops.
      const deadline = AbortSignal.timeout(ANSWER_DEADLINE_MS);
      await tryGit(gitDir, ["ls-remote", "--", remote.url, "HEAD"], { env, signal: deadline }).catch(
        (error: unknown) => {
          if (!deadline.aborted) throw error;
          silent.add(host);
        },
      );
    }
    if (silent.has(host)) throw lacking(`${host} does not answer. Let Forgehand reach it, or mirror it on the forge`);
    const result = await tryGit(gitDir, [...command, "--", remote.url, refspec], { env, signal });
    if (!result.ok && WANTS_LOGIN.test(result.stderr)) throw lacking(`${remote.url} is private or gone. ${remedy}`);
    return result;
  };
}

/** `source` tells one repository from another, and what a token fetched from what anybody could. */
export async function openModuleCache(projectCache: string, source: string, commit: string) {
  const format = formatOf(commit);
  const cacheName = shortDigest(`${format} ${source}`);
  const gitDir = await openCacheAt(join(projectCache, "modules", `${cacheName}.git`));
  await useFormat(gitDir, format);
  return { cacheName, gitDir };
}

/** A ref marks each commit whose fetch came to its end, and keeps it from being pruned. */
const refOf = (commit: string) => `refs/pinned/${commit}`;

const isPinned = async (gitDir: string, commit: string) =>
  (await askGit(gitDir, ["rev-parse", "--quiet", "--verify", refOf(commit)])).ok;

/** False if none of the refs under `prefix` leads to the commit. */
async function pinIfUnder(gitDir: string, commit: string, prefix: string): Promise<boolean> {
  const isThere = (await askGit(gitDir, ["rev-parse", "--quiet", "--verify", `${commit}^{commit}`])).ok;
  if (!isThere) return false;
  const { stdout } = await askGit(gitDir, ["for-each-ref", "--count=1", "--contains", commit, prefix]);
  if (stdout !== "") await pin(gitDir, commit);
  return stdout !== "";
}

/** A race for the ref is lost only to one who writes the same. */
async function pin(gitDir: string, commit: string): Promise<void> {
  await tryGit(gitDir, ["update-ref", refOf(commit), commit]);
}

function failure(result: GitResult): Fault {
  if (result.systemError) return gitFault(FETCH, result);
  const said = result.stderr.split("\n").find((line) => /^(?:fatal|error): /.test(line)) ?? "";
  return lacking(`git could not fetch it (${said.trim()})`);
}

/** Fetches the commit that the base points to. It asks nobody if the cache has it. */
export async function fetchPinned(gitDir: string, commit: string, transport: Transport): Promise<void> {
  if (await isPinned(gitDir, commit)) return;
  const result = await transport(gitDir, FETCH, commit);
  if (result.ok) return pin(gitDir, commit);
  if (!NO_SUCH_COMMIT.test(result.stderr)) throw failure(result);
  // Some servers give out only what a ref names.
  for (const kind of ["heads", "tags"]) {
    await transport(gitDir, FETCH, `+refs/${kind}/*:refs/upstream/${kind}/*`);
    if (await pinIfUnder(gitDir, commit, "refs/upstream")) return;
  }
  throw lacking(`its repository has no commit ${commit.slice(0, 10)}. Push that commit, or move the pointer`);
}

/** For a pointer that the work has moved. It is never asked for by its id, which an agent may have chosen. */
export async function findMoved(gitDir: string, commit: string, branch: string | null, transport: Transport) {
  if ((await isPinned(gitDir, commit)) || (await pinIfUnder(gitDir, commit, "refs/pinned"))) return;
  const wanted = branch === null ? "HEAD" : `refs/heads/${branch}`;
  const ref = `refs/followed/${shortDigest(wanted)}`;
  const result = await transport(gitDir, FETCH, `+${wanted}:${ref}`);
  if (await pinIfUnder(gitDir, commit, ref)) return;
  if (!result.ok) throw failure(result);
  const where = branch === null ? "its default branch" : `its branch ${branch}`;
  throw lacking(`the work moves it to ${commit.slice(0, 10)}, which is not on ${where}`);
}
