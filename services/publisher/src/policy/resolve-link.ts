import { fold } from "./protected.ts";

const MAX_HOPS = 40;
const MAX_TARGET_LENGTH = 1024;
const MAX_PATH_LENGTH = 4096;

/** A tree's links, by path, with their targets. */
export type Links = Map<string, string>;

/** `through` has each link on the way. An `end` of "" is the top of the tree. */
export type Resolution = { kind: "resolved"; end: string; through: string[] } | { kind: "refused"; why: string };

const LEAVES: Resolution = { kind: "refused", why: "is a link that leaves the tree" };

type Link = { path: string; target: string };
/** The links by their names, so that a step costs the same at any depth. */
type Tree = { link?: Link; below?: Map<string, Tree> };
/** A folder on the way, and what each of the two trees has there. */
type Place = { name: string; length: number; exact: Tree | undefined; folded: Tree | undefined };

function treeOf(links: Links, spell: (path: string) => string): Tree {
  const top: Tree = {};
  for (const [path, target] of links) {
    let tree = top;
    for (const name of spell(path).split("/")) {
      const next = tree.below?.get(name) ?? {};
      (tree.below ??= new Map()).set(name, next);
      tree = next;
    }
    tree.link = { path, target };
  }
  return top;
}

/** Follows a link as a file system would, one name at a time. */
function follow(start: string, top: Place): Resolution {
  const ahead = start.split("/").reverse();
  const here: Place[] = [];
  const through: string[] = [];
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (here.pop() === undefined) return LEAVES;
      continue;
    }
    const foldedName = fold(name);
    if (foldedName === ".git") return LEAVES;
    const from = here.at(-1) ?? top;
    const length = from.length + 1 + name.length;
    if (length > MAX_PATH_LENGTH) return { kind: "refused", why: "is a link to a path that is too long" };
    const exact = from.exact?.below?.get(name);
    const folded = foldedName.split("/").reduce((tree, part) => tree?.below?.get(part), from.folded);
    const link = exact?.link ?? folded?.link;
    if (!link) {
      here.push({ name, length, exact, folded });
      continue;
    }
    if (through.push(link.path) > MAX_HOPS) return { kind: "refused", why: "is a link that loops" };
    if (link.target.length > MAX_TARGET_LENGTH || /^(?:\/|[A-Za-z]:)|[\\\0]/.test(link.target)) return LEAVES;
    ahead.push(...link.target.split("/").reverse());
  }
  return { kind: "resolved", end: here.map(({ name }) => name).join("/"), through: through.slice(1) };
}

/** Where each link leads: where letter case matters, and where it does not. */
export function createResolver(links: Links): (link: string) => Resolution[] {
  const top = { name: "", length: -1, exact: treeOf(links, (path) => path), folded: treeOf(links, fold) };
  return (link) => [follow(link, { ...top, folded: undefined }), follow(link, top)];
}
