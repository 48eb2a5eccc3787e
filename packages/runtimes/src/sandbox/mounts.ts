import { dirname, join } from "node:path";
import type { Config } from "@forgehand/config";
import type { Needs } from "../machine/machine.ts";
import { readAsset } from "../machine/shell.ts";

/** What stays out of sight wherever it lies. A path deeper within one of `folders` can be shown, but none within `sealed`. */
export type Private = { folders: string[]; sealed: string[]; files: string[] };

/** Stands in bubblewrap's arguments for the mounts, which only the VM can work out. */
export const MACHINE_MOUNTS = "--machine-mounts";
/** Likewise for the overlays on what the project's `install` made, if the run has them. */
export const SNAPSHOT_MOUNTS = "--snapshot-mounts";

/** Forgehand's own files. They are hidden on every VM, since one that is reached over SSH may be this very host. */
export function privateOf(config: Config): Private {
  const folder = dirname(config.file);
  const appKeys = [...config.forges.values()].flatMap(({ app }) => app?.keyFile ?? []);
  const loginKeys = [...config.vms.values()].flatMap((vm) => ("identityFile" in vm ? String(vm.identityFile) : []));
  const signingKeys = [...config.projects.values()].flatMap(({ commits }) => commits.signingKeyFile?.path ?? []);
  return {
    folders: [folder],
    sealed: [config.outerDataDir ?? config.dataDir],
    files: [config.file, join(folder, ".env"), ...appKeys, ...loginKeys, ...signingKeys],
  };
}

/** The words in front of a command that fill in its `MACHINE_MOUNTS`. */
export function withMounts(box: string, { home, cache, paths, program }: Needs, hidden: Private): string[] {
  const script = ["trace", "visible", "mounts", "main"].map((name) => readAsset("sandbox", `${name}.pl`)).join("\n");
  const settings = {
    home: [home],
    cache: [cache],
    box: [box],
    path: paths,
    word: program,
    folder: hidden.folders,
    sealed: hidden.sealed,
    file: hidden.files,
  };
  const words = Object.entries(settings).flatMap(([name, values]) => values.map((value) => `${name}=${value}`));
  return ["perl", "-e", script, ...words, "--"];
}
