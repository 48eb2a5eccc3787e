// Commits that have some of their files from another commit, made for a run's checkout and never pushed.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Work } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { listCommits, writeCommit } from "./commits.ts";
import { compileGlobs } from "./globs.ts";
import { mergeTrees } from "./merge.ts";
import { gitBytes } from "./objects.ts";
import { git } from "./run-git.ts";

/** A fixed time, so that every try makes the same commit. */
const MAKER = "Forgehand <forgehand@localhost> 946684800 +0000";

export type Change = Pick<Work, "base" | "head">;

/** `path` has a character for each byte, since a file's name need not be UTF-8. A rename is two entries. */
type Entry = { path: string; mode: string; id: string; oldId: string };

const nameOf = ({ path }: Entry) => Buffer.from(path, "latin1").toString();

async function entriesOf(cache: string, { base, head }: Change): Promise<Entry[]> {
  const raw = await gitBytes(cache, ["diff-tree", "-r", "-z", "--no-renames", "--end-of-options", base, head]);
  const fields = raw.toString("latin1").split("\0");
  const entries: Entry[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [, mode = "", oldId = "", id = ""] = (fields[at] ?? "").split(" ");
    entries.push({ path: fields[at + 1] ?? "", mode, id, oldId });
  }
  return entries;
}

/** The files of a change that the globs cover, and the number of the others. Throws `too_large`. */
export async function readChange(cache: string, change: Change, globs: string[]) {
  const entries = await entriesOf(cache, change);
  const covered = await compileGlobs(globs).covered(entries.map(nameOf));
  const matching = entries.filter((entry) => covered.has(nameOf(entry)));
  return { matching, others: entries.length - matching.length };
}

/** The paths that a change touches and the globs cover. Throws `too_large`. */
export async function changedAmong(cache: string, change: Change, globs: string[]): Promise<string[]> {
  return (await readChange(cache, change, globs)).matching.map(nameOf);
}

async function treeWith(cache: string, commit: string, entries: Entry[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "forgehand-index-"));
  try {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    const input = Buffer.from(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join(""), "latin1");
    await git(cache, ["read-tree", "--end-of-options", commit], { env });
    await git(cache, ["update-index", "-z", "--index-info"], { env, input });
    return await git(cache, ["write-tree"], { env });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * A commit on `onto` in which each file among the globs that `change` added, changed, renamed or deleted is as `change`
 * left it. Nothing else of `change` can be reached from it. It is `onto` itself if there is no such file.
 * Throws `too_large`.
 */
export async function withFilesOf(
  cache: string,
  onto: string,
  { change, globs, message }: { change: Change; globs: string[]; message: string },
): Promise<string> {
  const { matching } = await readChange(cache, change, globs);
  if (matching.length === 0) return onto;
  const tree = await treeWith(cache, onto, matching);
  return writeCommit(cache, { tree, parents: [onto], author: MAKER, committer: MAKER, message });
}

async function mergedBack(cache: string, commit: string, overlay: string, below: string): Promise<string> {
  const sides = { from: [overlay], ours: commit, theirs: below, theirName: "the fork" };
  const { tree, conflicts } = await mergeTrees(cache, sides);
  if (conflicts.length === 0) return tree;
  throw new Fault(
    "bad_bundle",
    `The agent's edit of ${conflicts[0]} collides with the fork's. Agents take instructions from that file, so they see only the base's version. Make this change by hand.`,
  );
}

/**
 * Moves the commits that were made on `overlay` to the commit `below` it, and gives the new head. Each file that the
 * overlay replaced comes back, merged with what those commits did to it. Throws `too_large`, and `bad_bundle` if the
 * two collide.
 */
export async function withoutOverlay(
  cache: string,
  head: string,
  { overlay, below }: { overlay: string; below: string },
): Promise<string> {
  const replaced = await entriesOf(cache, { base: overlay, head: below });
  const moved = new Map([[overlay, below]]);
  for (const commit of await listCommits(cache, { head, not: [overlay] })) {
    const own = new Set((await entriesOf(cache, { base: overlay, head: commit.id })).map(({ path }) => path));
    const tree = replaced.some(({ path }) => own.has(path))
      ? await mergedBack(cache, commit.id, overlay, below)
      : await treeWith(cache, commit.id, replaced);
    const parents = commit.parents.map((parent) => moved.get(parent) ?? parent);
    moved.set(commit.id, await writeCommit(cache, { ...commit, tree, parents }));
  }
  return moved.get(head) ?? head;
}
