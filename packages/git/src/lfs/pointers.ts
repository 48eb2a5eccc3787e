// In git, a file of Git LFS is a pointer: three lines that name its content by SHA-256 and size.
import { createHash, randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Range, revisionsOf } from "../commits.ts";
import { gitBytes, readObjects } from "../objects.ts";
import { askGit, git, gitFault, tryGit } from "../run-git.ts";

const MIN_POINTER_BYTES = 120;
const MAX_POINTER_BYTES = 1024;
const MAX_CANDIDATES_MIB = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\nsize ([1-9]\d{0,14})\n$/;
const ANY_POINTER =
  /^\s*version https?:\/\/(?:git-lfs\.github\.com\/spec|hawser\.github\.com\/spec|git-media\.io\/v)\//;

export type LfsPointer = { oid: string; size: number };
export type LfsContent = LfsPointer & { read(): AsyncIterable<Uint8Array> };

/** `unreadable` is what git-lfs may take for a pointer, but is not in today's plain form. */
export type Pointing = LfsPointer | "unreadable";
export type LfsFile = { path: string; pointer: Pointing };

/** Null for any other content. */
export function parsePointer(content: Buffer): Pointing | null {
  if (content.length > MAX_POINTER_BYTES) return null;
  const text = content.toString("latin1");
  const [, oid, size] = POINTER.exec(text) ?? [];
  if (oid) return { oid, size: Number(size) };
  return ANY_POINTER.test(text) ? "unreadable" : null;
}

export const isContentOf = ({ oid, size }: LfsPointer, content: Uint8Array) =>
  content.length === size && createHash("sha256").update(content).digest("hex") === oid;

/** A pointer with the wrong size names no object, so the size is part of the key. */
export const lfsKey = ({ oid, size }: LfsPointer) => `${oid} ${size}`;

export function distinctPointers(pointers: Pointing[]): LfsPointer[] {
  const readable = pointers.filter((pointer) => pointer !== "unreadable");
  return [...new Map(readable.map((pointer) => [lfsKey(pointer), pointer])).values()];
}

/** Whether any of these commits has a `.gitattributes` that asks for LFS. */
export async function usesLfs(cache: string, commits: string[]): Promise<boolean> {
  const rule = "^[[:space:]]*[^#[:space:]].*[[:space:]]filter=lfs([[:space:]]|$)";
  const args = ["grep", "-q", "-E", "-e", rule, ...new Set(commits), "--", ":(glob)**/.gitattributes"];
  return (await askGit(cache, args)).ok;
}

async function pointersAmong(cache: string, blobs: string[]): Promise<Map<string, Pointing>> {
  const pointers = new Map<string, Pointing>();
  for await (const [id, content] of readObjects(cache, blobs, MAX_CANDIDATES_MIB)) {
    const pointer = parsePointer(content);
    if (pointer) pointers.set(id, pointer);
  }
  return pointers;
}

/** The pointers of a commit that a checkout would replace. */
export async function lfsFilesAt(cache: string, commit: string): Promise<LfsFile[]> {
  const listed = (await gitBytes(cache, ["ls-tree", "-r", "-l", "-z", commit])).toString("latin1");
  const small = listed.split("\0").flatMap((line) => {
    const [, id = "", size, rawPath = ""] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    return Number(size) >= MIN_POINTER_BYTES && Number(size) <= MAX_POINTER_BYTES ? [{ id, rawPath }] : [];
  });
  const ids = small.map(({ id }) => id);
  const pointers = await pointersAmong(cache, ids);
  const files = small.flatMap(({ id, rawPath }) => {
    const pointer = pointers.get(id);
    return pointer ? [{ rawPath, pointer }] : [];
  });
  const rawPaths = files.map(({ rawPath }) => rawPath);
  const filters = await filtersOf(cache, commit, rawPaths);
  return files
    .filter((_, index) => filters[index] === "lfs")
    .map(({ rawPath, pointer }) => ({ path: Buffer.from(rawPath, "latin1").toString(), pointer }));
}

/** The `filter` attribute of each path. Before 2.40, git reads a commit's attributes only through an index. */
async function filtersOf(cache: string, commit: string, rawPaths: string[]): Promise<string[]> {
  if (rawPaths.length === 0) return [];
  const env = { GIT_INDEX_FILE: join(tmpdir(), `forgehand-index-${randomUUID()}`) };
  try {
    await git(cache, ["read-tree", commit], { env });
    const args = ["check-attr", "--cached", "--stdin", "-z", "filter"];
    const result = await tryGit(cache, args, { env, input: Buffer.from(`${rawPaths.join("\0")}\0`, "latin1") });
    if (!result.ok) throw gitFault(args, result);
    return result.stdout.split("\0").filter((_, index) => index % 3 === 2);
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The pointers that a range brings, those that it replaces again included. */
export async function pointersAddedBy(cache: string, range: Range): Promise<LfsPointer[]> {
  const options = ["--objects", "--no-object-names", `--filter=blob:limit=${MAX_POINTER_BYTES + 1}`];
  const input = await gitBytes(cache, ["rev-list", ...options, "--end-of-options", ...revisionsOf(range)]);
  const typed = await git(cache, ["cat-file", "--batch-check=%(objecttype) %(objectname)"], { input });
  const blobs = typed.split("\n").flatMap((line) => (line.startsWith("blob ") ? [line.slice("blob ".length)] : []));
  return distinctPointers([...(await pointersAmong(cache, blobs)).values()]);
}
