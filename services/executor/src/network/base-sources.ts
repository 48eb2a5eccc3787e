import { basename } from "node:path/posix";
import { listTree, readObjects } from "@forgehand/git";
import { hostsInFile, namesSources } from "./lockfiles.ts";
import { publicRegistries } from "./public-registries.ts";

const MIB = 1024 * 1024;
const MAX_FILES = 100;
const MAX_TOTAL_MIB = 32;
const MAX_HOSTS = 50;
/** What is in these is somebody else's, or an example. */
const NOT_THE_PROJECTS = /(^|\/)(node_modules|vendor|third_party|fixtures|__fixtures__|testdata)\//;

/** The public registries that a project uses, and the hosts in the lockfiles and registry settings of its base commit. */
export async function readBaseSources(cache: string, base: string, commands: string[]): Promise<string[]> {
  const names: string[] = [];
  const files: { id: string; size: number; name: string; depth: number }[] = [];
  for await (const lines of listTree(cache, base, ["-l"])) {
    for (const line of lines) {
      const [, id, size, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)/.exec(line) ?? [];
      if (!id || !path || NOT_THE_PROJECTS.test(path)) continue;
      // Decoding makes a copy, so the listing is not kept alive by its parts.
      const name = Buffer.from(basename(path), "latin1").toString();
      names.push(name);
      if (namesSources(name)) files.push({ id, size: Number(size), name, depth: path.split("/").length });
    }
  }

  let room = MAX_TOTAL_MIB * MIB;
  const chosen: typeof files = [];
  for (const file of files.sort((a, b) => a.depth - b.depth)) {
    if (file.size > room || chosen.length === MAX_FILES) continue;
    chosen.push(file);
    room -= file.size;
  }

  const hosts = new Set<string>();
  const ids = chosen.map(({ id }) => id);
  for await (const [id, content] of readObjects(cache, ids, MAX_TOTAL_MIB)) {
    const name = chosen.find((file) => file.id === id)?.name ?? "";
    for (const host of hostsInFile(name, content.toString())) hosts.add(host);
  }
  return [...publicRegistries(names, commands), ...[...hosts].slice(0, MAX_HOSTS)];
}
