import { readFileAt } from "../read.ts";
import { git } from "../run-git.ts";
import { spawnGit } from "../spawn-git.ts";

/** A section of `.gitmodules`. */
export type Declared = { name: string; url?: string; path?: string; branch?: string; update?: string };

/** The commit that each of a commit's submodules points to, by its path. */
export async function pointersAt(gitDir: string, commit: string): Promise<Map<string, string>> {
  // With -d, only folders and submodules are listed, which keeps this small for a large tree.
  const entries = (await git(gitDir, ["ls-tree", "-r", "-d", "-z", commit])).split("\0");
  const pointers = entries.filter((entry) => entry.startsWith("160000 ")).map(pathAndCommit);
  return new Map(pointers);
}

function pathAndCommit(entry: string): [string, string] {
  const tab = entry.indexOf("\t");
  return [entry.slice(tab + 1), entry.slice("160000 commit ".length, tab)];
}

/** A file that git cannot parse declares nothing. */
export async function declaredAt(gitDir: string, commit: string): Promise<Declared[]> {
  const input = Buffer.from((await readFileAt(gitDir, commit, ".gitmodules")) ?? "");
  // Not `tryGit`, which would take a complaint about the file for damage to the cache.
  const { ok, stdout } = await spawnGit(gitDir, ["config", "--file", "-", "--no-includes", "--list", "-z"], { input });
  const byName = new Map<string, Declared>();
  for (const setting of ok ? stdout.split("\0") : []) {
    const [, name, key, value] = /^submodule\.(.+)\.(url|path|branch|update)\n(.*)$/.exec(setting) ?? [];
    if (name && key) byName.set(name, { name, ...byName.get(name), [key]: value });
  }
  return [...byName.values()];
}
