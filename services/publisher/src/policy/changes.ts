import { Fault } from "@forgehand/shared/fault";
import { type Commit, git, gitBytes, listTree, mergeBases } from "@forgehand/git";

export const MODE = { absent: "000000", folder: "040000", link: "120000", submodule: "160000" };

export const MAX_CHANGES = 50_000;
/** A few trees that hold each other many times over can list millions of paths. */
const MAX_LISTING_MIB = 32;

export const tooManyChanges = () => new Fault("too_large", `more than ${MAX_CHANGES} changes`);

export type Change = {
  /** One character a byte, so that names that are not UTF-8 stay distinct. */
  rawPath: string;
  path: string;
  oldMode: string;
  mode: string;
  oldId: string;
  id: string;
};

const decoded = (rawPath: string) => Buffer.from(rawPath, "latin1").toString();

const emptyTree = (cache: string) => git(cache, ["hash-object", "-t", "tree", "--stdin"]);

/** Folders are listed too, since an empty one has a name all the same. A rename is a deletion and an addition. */
async function diff(cache: string, from: string, to: string, maxChanges = Infinity): Promise<Change[]> {
  const options = ["-r", "-t", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];
  const listing = await gitBytes(cache, ["diff-tree", ...options, from, to], "", MAX_LISTING_MIB);
  const fields = listing.toString("latin1").split("\0");
  if (fields.length > 2 * maxChanges + 1) throw tooManyChanges();
  const changes: Change[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    const [oldMode, mode, oldId, id] = fields[at]?.slice(1).split(" ") ?? [];
    const rawPath = fields[at + 1];
    if (!oldMode || !mode || !oldId || !id || !rawPath)
      throw new Fault("bad_bundle", "Git listed a change unreadably.");
    changes.push({ rawPath, path: decoded(rawPath), oldMode, mode, oldId, id });
  }
  return changes;
}

/**
 * A merge answers for what differs from both parents, and for each change of one parent's that it drops. Otherwise it
 * could bring back an old version of a file, by taking it from a parent that is behind.
 */
async function changesOfMerge(cache: string, { id, parents }: Commit): Promise<Change[]> {
  const pathsOf = (changes: Change[]) => new Set(changes.map(({ rawPath }) => rawPath));
  const [one = "", other = ""] = parents;
  const shared = await mergeBases(cache, one, other);
  const bases = shared.length > 0 ? shared : [await emptyTree(cache)];
  const sides = await Promise.all(
    parents.map(async (parent) => {
      const changes = await diff(cache, parent, id);
      const own: Change[][] = [];
      for (const base of bases) own.push(await diff(cache, base, parent));
      return { changes, differing: pathsOf(changes), own: pathsOf(own.flat()) };
    }),
  );
  return sides.flatMap(({ changes, own }) =>
    changes.filter(({ rawPath }) => own.has(rawPath) || sides.every(({ differing }) => differing.has(rawPath))),
  );
}

/** What a commit answers for. One without parents answers for all that it holds. */
export async function changesOf(cache: string, commit: Commit): Promise<Change[]> {
  if (commit.parents.length > 2) throw new Fault("too_large", "a merge of more than two commits");
  if (commit.parents.length === 2) return changesOfMerge(cache, commit);
  return diff(cache, commit.parents[0] ?? (await emptyTree(cache)), commit.id, MAX_CHANGES);
}

export const isFileChange = ({ oldMode, mode }: Change) => oldMode !== MODE.folder && mode !== MODE.folder;

export type Entry = { rawPath: string; path: string; mode: string; id: string };

function toEntry(line: string): Entry {
  const tab = line.indexOf("\t");
  const [mode = "", , id = ""] = line.slice(0, tab).split(" ");
  const rawPath = line.slice(tab + 1);
  return { rawPath, path: decoded(rawPath), mode, id };
}

/** The files, links and submodules of a commit. Only those that are wanted are ever in memory together. */
export async function entriesOf(
  cache: string,
  commit: string,
  isWanted: (entry: Entry) => boolean = () => true,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const lines of listTree(cache, commit)) entries.push(...lines.map(toEntry).filter(isWanted));
  return entries;
}
