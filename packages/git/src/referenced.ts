// The files that agents' instructions draw on, which instruct an agent as much as the instructions do.
import { posix } from "node:path";
import { Fault } from "@forgehand/shared/fault";
import { escape } from "minimatch";
import { compileGlobs } from "./globs.ts";
import { type Change, changedAmong } from "./overlay.ts";
import { listTree, readFileAt } from "./read.ts";
import { git } from "./run-git.ts";

const MAX_READS = 2_000;
/** As many as Linux follows. */
const MAX_HOPS = 40;
const PROSE = /\.(?:md|mdx|mdc|markdown|txt|rst|adoc)$/i;
/** A path in running text, with the `@` that imports it. A space in one is written `\ ` or `%20`. */
const WORD = /(@?)((?:[\p{L}\p{N}_./+-]|\\ |%20)+)/gu;

type Tree = { files: string[]; links: Map<string, string> };

/** `links` gives the object that holds each symbolic link's target. */
async function readTree(cache: string, commit: string): Promise<Tree> {
  const tree: Tree = { files: [], links: new Map() };
  for await (const lines of listTree(cache, commit)) {
    for (const line of lines) {
      const tab = line.indexOf("\t");
      const [mode, , id = ""] = line.slice(0, tab).split(" ");
      const path = Buffer.from(line.slice(tab + 1), "latin1").toString();
      tree.files.push(path);
      if (mode === "120000") tree.links.set(path, id);
    }
  }
  return tree;
}

/** Where a path leads, and the symbolic links on the way. */
async function resolve(cache: string, { links }: Tree, path: string) {
  const passed: string[] = [];
  const rest = path.split("/");
  let real = ".";
  while (rest.length > 0 && passed.length < MAX_HOPS) {
    const next = posix.join(real, rest.shift() ?? "");
    const id = links.get(next);
    if (id) {
      passed.push(next);
      rest.unshift(...(await git(cache, ["cat-file", "blob", id])).split("/"));
    } else real = next;
  }
  return { real, passed };
}

/** A path may be meant from the file's folder or from the root. Source code that is only named is no instruction. */
function referencesIn(text: string, folders: string[]) {
  return [...text.matchAll(WORD)].flatMap(([, at, word = ""]) => {
    const name = word.replace(/\\ |%20/g, " ").replace(/(?<!\.)\.{1,3}$/, "");
    if (!at && !PROSE.test(name)) return [];
    return [...folders, "."].map((folder) => ({ path: posix.join(folder, name), isImport: at === "@" }));
  });
}

/**
 * Globs for the files of a change that the files among `globs` draw on, as those are at its base: what they are
 * symbolic links to, what they import with `@path`, and the documents that they name. Throws `too_large`.
 */
export async function changedReferences(cache: string, change: Change, globs: string[]): Promise<string[]> {
  const tree = await readTree(cache, change.base);
  const exists = new Set(tree.files);
  const loaded = await compileGlobs(globs).covered(tree.files);
  const referenced = new Set<string>();
  const folders = new Set<string>();
  let reads = 0;

  // The loop reaches what is added to the set on the way.
  for (const path of loaded) {
    const { real, passed } = await resolve(cache, tree, path);
    for (const each of [...passed, real]) referenced.add(each);
    if (tree.links.has(path) && !exists.has(real)) {
      folders.add(`${real}/`);
      for (const file of tree.files) if (file.startsWith(`${real}/`)) loaded.add(file);
    }
    if (!exists.has(real)) continue;
    if (++reads > MAX_READS) throw new Fault("too_large", `more than ${MAX_READS} files of agents' instructions`);
    const text = (await readFileAt(cache, change.base, real)) ?? "";
    for (const { path: named, isImport } of referencesIn(text, [posix.dirname(path), posix.dirname(real)])) {
      const target = await resolve(cache, tree, named);
      for (const each of [...target.passed, target.real]) referenced.add(each);
      if (isImport && exists.has(target.real)) loaded.add(target.real);
    }
  }
  return (await changedAmong(cache, change, ["**"]))
    .filter((path) => referenced.has(path) || [...folders].some((folder) => path.startsWith(folder)))
    .map((path) => escape(path));
}
