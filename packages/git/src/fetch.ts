import { randomUUID } from "node:crypto";
import { Fault, isFault } from "@forgehand/shared/fault";
import { shortDigest } from "./cache.ts";
import { type Range, revisionsOf } from "./commits.ts";
import { removeLeftoversIn } from "./leftovers.ts";
import { hasCommit } from "./read.ts";
import { git, gitFault, tryGit } from "./run-git.ts";
import { type ForgeRemote, tryTransfer } from "./transfer.ts";

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"];
const NO_SUCH_REF = /^fatal: couldn't find remote ref/m;
const NO_SUCH_COMMIT = /not our ref|unadvertised object/;

/** Asks the remote. A failure to ask is thrown, so null means that the branch is not there. */
export async function findTip(
  cache: string,
  remote: ForgeRemote,
  branch: string,
  signal?: AbortSignal,
): Promise<string | null> {
  const ref = `refs/heads/${branch}`;
  const result = await tryTransfer(cache, remote, { command: ["ls-remote"], refspec: ref, signal });
  if (!result.ok) throw gitFault(["ls-remote"], result);
  const entries = result.stdout.split("\n").map((line) => line.split("\t"));
  return entries.find(([, name]) => name === ref)?.[0] ?? null;
}

export async function hasBranch(cache: string, remote: ForgeRemote, branch: string): Promise<boolean> {
  return (await findTip(cache, remote, branch)) !== null;
}

/** Fetches a branch and gives the commit at its tip. Throws `ref_missing`. */
export function fetchBranch(cache: string, remote: ForgeRemote, branch: string, signal?: AbortSignal): Promise<string> {
  return fetchRef(cache, remote, `refs/heads/${branch}`, signal);
}

/** This ref keeps what was merged, and outlives the branch. The API's head goes on following the branch. */
export function fetchPullHead(cache: string, remote: ForgeRemote, pull: number): Promise<string> {
  return fetchRef(cache, remote, `refs/pull/${pull}/head`);
}

async function fetchRef(cache: string, remote: ForgeRemote, wanted: string, signal?: AbortSignal): Promise<string> {
  // A ref of its own, so that fetches running side by side cannot lock each other out or read each other's tip.
  const ref = `refs/fetching/${randomUUID()}`;
  await removeLeftoversIn(cache);
  const result = await tryTransfer(cache, remote, { command: FETCH, refspec: `${wanted}:${ref}`, signal });
  if (!result.ok && NO_SUCH_REF.test(result.stderr)) {
    throw new Fault("ref_missing", `${remote.url} has no ${wanted}.`, { remedy: "If it was deleted, restore it." });
  }
  if (!result.ok) throw gitFault(FETCH, result);
  const tip = await git(cache, ["rev-parse", "--verify", `${ref}^{commit}`]);
  // This ref makes the next fetch smaller, and records what the forge has. Whoever wins a race for it does both.
  await tryGit(cache, ["update-ref", `refs/fetched/${shortDigest(wanted)}`, tip]);
  await tryGit(cache, ["update-ref", "-d", ref]);
  return tip;
}

/** The commits of a range that no fetch from the forge has brought. */
export async function unfetchedIn(cache: string, range: Range): Promise<Set<string>> {
  const notFetched = ["--not", "--glob=refs/fetched/*", "--not"];
  return new Set(
    (await git(cache, ["rev-list", ...notFetched, "--end-of-options", ...revisionsOf(range)])).split("\n"),
  );
}

/** Makes sure that the cache has a commit, which need be on no branch. False if the forge does not have it. */
export async function fetchCommit(cache: string, remote: ForgeRemote, commit: string): Promise<boolean> {
  if (await hasCommit(cache, commit)) return true;
  const result = await tryTransfer(cache, remote, { command: FETCH, refspec: commit });
  if (!result.ok && !NO_SUCH_COMMIT.test(result.stderr)) throw gitFault(FETCH, result);
  return result.ok;
}

/** Makes sure that the cache has a commit of the base branch, even one that a force push has since removed. */
export async function fetchBaseCommit(
  cache: string,
  remote: ForgeRemote,
  branch: string,
  commit: string,
): Promise<void> {
  if (await hasCommit(cache, commit)) return;
  await fetchBranch(cache, remote, branch).catch((error: unknown) => {
    if (!isFault(error, "ref_missing")) throw error;
  });
  if (await fetchCommit(cache, remote, commit)) return;
  throw new Fault(
    "base_gone",
    `The commit that the work started from, ${commit.slice(0, 10)}, is no longer on ${branch}.`,
  );
}
