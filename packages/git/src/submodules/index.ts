// Gathers a checkout's submodules. Only the base's `.gitmodules` says where anything is fetched from.
import type { Lacking } from "@forgehand/shared/domain";
import { isFault } from "@forgehand/shared/fault";
import { usesLfs } from "../lfs/pointers.ts";
import type { ForgeRemote } from "../transfer.ts";
import { httpAddress, nameOnForge } from "./addresses.ts";
import { type Declared, declaredAt, pointersAt } from "./declared.ts";
import {
  fetchPinned,
  findMoved,
  forgeTransport,
  lacking,
  openModuleCache,
  openTransport,
  type Transport,
} from "./fetch.ts";

const MAX_SUBMODULES = 500;
const MAX_DEPTH = 8;
/** The VM keeps lists with a path on each line, and a path that is not UTF-8 does not survive the way there. */
const NOT_PLAIN = /\p{Cc}|\uFFFD/u;

/** `parent` is the path of the submodule that holds it, or ".". Its `name` and `url` are for that one's settings. */
export type Submodule = {
  path: string;
  parent: string;
  name: string;
  commit: string;
  /** Null if its folder is to stay empty. */
  content: { url: string; gitDir: string; cacheName: string } | null;
};

/** A submodule that uses Git LFS. It has no `remote` where the bot's token is not to be used. */
type WithLfs = { path: string; gitDir: string; commit: string; remote?: () => Promise<ForgeRemote | null> };

/** Each comes after the one that holds it. `areMoved`: the work has other pointers than its base. */
export type Submodules = { list: Submodule[]; withLfs: WithLfs[]; lacking: Lacking[]; areMoved: boolean };

/** The project's own forge. */
export type HomeForge = {
  /** The project's repository as Forgehand reaches it, and as the forge tells people to. */
  url: string;
  cloneUrls: string[];
  caFile: string | null;
  /** Null if the bot sees no such repository. */
  remoteOf(fullName: string): Promise<ForgeRemote | null>;
};

/** `isHome`: it is on the project's forge, and so are all that hold it. Only such a one may direct the token. */
type Holder = {
  gitDir: string;
  base: string;
  start: string;
  path: string;
  url?: string;
  isHome: boolean;
  depth: number;
};

/** `locate` is called only if there are submodules. */
export async function gatherSubmodules(
  { cache, base, start }: { cache: string; base: string; start: string },
  locate: () => Promise<HomeForge>,
  signal?: AbortSignal,
): Promise<Submodules> {
  const found: Submodules = { list: [], withLfs: [], lacking: [], areMoved: false };
  const silent = new Set<string>();
  let located: Promise<HomeForge> | undefined;

  async function sourceOf(holder: Holder, written: string) {
    const home = await (located ??= locate());
    const url = httpAddress(written, holder.url ?? home.url);
    if (!url) throw lacking("its url in .gitmodules is not a server's. Use an HTTP, SSH or relative URL");
    const open = (at: string, remedy: string) =>
      openTransport({ url: at, authorization: null, caFile: home.caFile }, silent, remedy, signal);
    const fullName = nameOnForge(url, [home.url, ...home.cloneUrls]);
    if (!fullName) {
      return {
        url,
        isHome: false,
        transport: open(url, "No token is sent to another host, so mirror it on this forge"),
      };
    }
    const onForge = new URL(`../${fullName}.git`, home.url).href;
    if (!holder.isHome) {
      const remedy = "The bot's token is not used for what another host's repository names";
      return { url: onForge, isHome: false, transport: open(onForge, remedy) };
    }
    const transport: Transport = async (...request) => {
      const remote = await home.remoteOf(fullName);
      // A GitHub App sees no repository of an owner who has not installed it, even a public one.
      return (remote ? forgeTransport(remote, signal) : open(onForge, "Give the bot read access to it"))(...request);
    };
    return { url: onForge, isHome: true, transport, remote: () => home.remoteOf(fullName) };
  }

  async function supply(holder: Holder, module: Submodule, pinned: string | undefined, declared: Declared | undefined) {
    if (!pinned) throw lacking("the base branch does not have it");
    if (!declared?.url) throw lacking(".gitmodules gives no url for it");
    if (NOT_PLAIN.test(module.path)) throw lacking("its path is not plain text");
    if (holder.depth >= MAX_DEPTH) throw lacking(`it is nested more than ${MAX_DEPTH} deep`);
    if (found.list.length > MAX_SUBMODULES) throw lacking(`there are more than ${MAX_SUBMODULES} submodules`);
    const { url, isHome, transport, remote } = await sourceOf(holder, declared.url);
    const { gitDir, cacheName } = await openModuleCache(cache, `${isHome} ${url}`, pinned);
    await fetchPinned(gitDir, pinned, transport);
    const { commit, path } = module;
    // "." stands for the branch of the repository that holds it, whose name the submodule need not have.
    const branch = declared.branch && declared.branch !== "." ? declared.branch : null;
    if (commit !== pinned) await findMoved(gitDir, commit, branch, transport);
    module.content = { url, gitDir, cacheName };
    if (await usesLfs(gitDir, [commit])) found.withLfs.push({ path, gitDir, commit, remote });
    await visit({ gitDir, base: pinned, start: commit, path, url, isHome, depth: holder.depth + 1 });
  }

  async function visit(holder: Holder): Promise<void> {
    const pinned = await pointersAt(holder.gitDir, holder.base);
    if (pinned.size === 0) return;
    const wanted = holder.start === holder.base ? pinned : await pointersAt(holder.gitDir, holder.start);
    found.areMoved ||= JSON.stringify([...pinned]) !== JSON.stringify([...wanted]);
    const sections = await declaredAt(holder.gitDir, holder.base);
    for (const [inner, commit] of wanted) {
      const declared = sections.findLast((each) => each.path === inner);
      const path = holder.path === "." ? inner : `${holder.path}/${inner}`;
      const module: Submodule = { path, parent: holder.path, name: declared?.name ?? inner, commit, content: null };
      found.list.push(module);
      if (declared?.update === "none") continue;
      await supply(holder, module, pinned.get(inner), declared).catch((error: unknown) => {
        if (!isFault(error, "submodule_lacking")) throw error;
        found.lacking.push({ path, why: `is a submodule that stays empty: ${error.message}.` });
      });
    }
  }

  await visit({ gitDir: cache, base, start, path: ".", isHome: true, depth: 0 });
  return { ...found, list: found.list.slice(0, MAX_SUBMODULES).filter(({ path }) => !NOT_PLAIN.test(path)) };
}
