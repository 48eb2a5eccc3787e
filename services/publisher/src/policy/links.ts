import { setImmediate } from "node:timers/promises";
import type { Violation } from "@forgehand/shared/domain";
import { type Commit, readObjects } from "@forgehand/git";
import { type Change, type Entry, entriesOf, MODE } from "./changes.ts";
import { indexPaths } from "./path-index.ts";
import { fold, type Protection } from "./protected.ts";
import { createResolver, type Links, type Resolution } from "./resolve-link.ts";

const MAX_LINKS_MIB = 1;

async function linksAmong(cache: string, entries: Entry[]): Promise<Links> {
  const links = entries.filter(({ mode }) => mode === MODE.link);
  const targets = new Map<string, string>();
  const ids = links.map(({ id }) => id);
  for await (const [id, content] of readObjects(cache, ids, MAX_LINKS_MIB)) targets.set(id, content.toString());
  return new Map(links.map(({ path, id }) => [path, targets.get(id) ?? "/"]));
}

/** Each link of a commit, with where it leads. */
async function resolveAll(cache: string, entries: Entry[]): Promise<Map<string, Resolution[]>> {
  const links = await linksAmong(cache, entries);
  const resolve = createResolver(links);
  const resolved = new Map<string, Resolution[]>();
  for (const link of links.keys()) {
    resolved.set(link, resolve(link));
    await setImmediate();
  }
  return resolved;
}

type HoldsProtected = (folder: string) => Promise<boolean>;

/** Many links may lead to one large folder, so each is looked through once. */
function folderJudge(paths: string[], protection: Protection): HoldsProtected {
  const pathsAt = indexPaths(paths);
  const judged = new Map<string, boolean>();
  return async (folder) => {
    if (folder === "" || protection.expectedIn(folder)) return true;
    const name = fold(folder);
    const inside = () => pathsAt(name).filter((path) => fold(path) !== name);
    const holds = judged.get(name) ?? (await protection.among(inside())).size > 0;
    judged.set(name, holds);
    return holds;
  };
}

async function whyRefused(link: string, ways: Resolution[], holdsProtected: HoldsProtected, protection: Protection) {
  if (await holdsProtected(link)) return "is a link in place of a folder for protected paths";
  for (const way of ways) {
    if (way.kind === "refused") return way.why;
    if ((await protection.among([way.end, ...way.through])).size > 0) return "is a link to a protected path";
    if (await holdsProtected(way.end)) return "is a link to a folder for protected paths";
  }
  return null;
}

/** Judges every link that leads somewhere new, since changing one link can redirect others that were not touched. */
export async function checkLinks(cache: string, commit: Commit, changes: Change[], protection: Protection) {
  const touchesLinks = changes.some(({ oldMode, mode }) => oldMode === MODE.link || mode === MODE.link);
  if (!touchesLinks && commit.parents.length < 2) return [];

  const entries = await entriesOf(cache, commit.id);
  const parents = await Promise.all(commit.parents.map((parent) => entriesOf(cache, parent)));
  const before = await Promise.all(parents.map((parent) => resolveAll(cache, parent)));
  const paths = [...new Set([entries, ...parents].flat().map(({ path }) => path))];
  const holdsProtected = folderJudge(paths, protection);
  const written = new Set(changes.map(({ path }) => path));

  const violations: Violation[] = [];
  for (const [path, ways] of await resolveAll(cache, entries)) {
    const leadsAsBefore = before.some((links) => JSON.stringify(links.get(path)) === JSON.stringify(ways));
    if (leadsAsBefore && !written.has(path)) continue;
    const why = await whyRefused(path, ways, holdsProtected, protection);
    if (why) violations.push({ path, why, allowable: true });
  }
  return violations;
}

/** Those of the paths that a protected name leads to, as when CLAUDE.md is a link to docs/guide.md. */
export async function protectedByLinks(cache: string, entries: Entry[], paths: string[], protection: Protection) {
  const resolved = await resolveAll(cache, entries);
  const protectedLinks = await protection.among([...resolved.keys()]);
  const pathsAt = indexPaths(resolved.size > 0 ? paths : []);
  const found = new Set<string>();
  const wholly = new Set<string>();
  for (const [link, ways] of resolved) {
    if (!protectedLinks.has(link) && !protection.expectedIn(link)) continue;
    const reached = ways.flatMap((way) => (way.kind === "resolved" ? [way.end, ...way.through] : []));
    for (const target of new Set(reached.map(fold))) {
      if (protectedLinks.has(link)) {
        wholly.add(target);
        continue;
      }
      const aliasOf = (path: string) => [link, ...namesBelow(path, target)].join("/");
      const behind = pathsAt(target);
      const aliases = await protection.among(behind.map(aliasOf));
      for (const path of behind) if (aliases.has(aliasOf(path))) found.add(path);
    }
  }
  for (const target of wholly) for (const path of pathsAt(target)) found.add(path);
  return found;
}

/** The rest of a path that is at or below a folded name: as it is written, unless folding has split a name above. */
function namesBelow(path: string, folded: string): string[] {
  const depth = folded === "" ? 0 : folded.split("/").length;
  const names = path.split("/");
  return (fold(names.slice(0, depth).join("/")) === folded ? names : fold(path).split("/")).slice(depth);
}
