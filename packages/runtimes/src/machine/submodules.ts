// How submodules reach a workspace. Each has a cache of its own on the VM, filled as the project's is.
import type { Submodule } from "@forgehand/git";
import { quote } from "@forgehand/shared/text";
import { readAsset } from "./shell.ts";

/** Within the project's objects, which are all of its cache that a sandbox shows. */
const cacheIn = (projectCache: string, cacheName: string) => `${projectCache}/objects/modules/${cacheName}`;

/** What each one's cache on the machine must hold. */
export const submoduleHistories = (submodules: Submodule[], projectCache: string) =>
  submodules.flatMap(({ commit, content }) =>
    content ? { gitDir: content.gitDir, base: commit, cache: cacheIn(projectCache, content.cacheName) } : [],
  );

/** The files of a box whose checkout has these submodules. */
export function submoduleFiles(submodules: Submodule[]): Record<string, string> {
  if (submodules.length === 0) return {};
  const calls = submodules.map(({ parent, name, path, commit, content }) => {
    const words = content
      ? ["supply_submodule", parent, name, path, commit, content.url, content.cacheName]
      : ["skip_submodule", parent, name];
    return `${words.map(quote).join(" ")}\n`;
  });
  return {
    "control/submodules.sh": readAsset("submodules.sh") + calls.join(""),
    "given/submodules": submodules
      .map(({ commit, content, path }) => `${commit}\t${content?.cacheName ?? "none"}\t${path}\n`)
      .join(""),
  };
}
