import { homedir } from "node:os";
import { join } from "node:path";
import type { Config, VmConfig } from "@forgehand/config";
import { bubblewrap, requireBubblewrap } from "../sandbox/bubblewrap.ts";
import { privateOf } from "../sandbox/mounts.ts";
import { type Machine, type Script, unconfined } from "../machine/machine.ts";
import { ownPath } from "../machine/search-path.ts";
import { outputOf, spawnApart, spawnScript } from "../machine/spawn-script.ts";
import { openLocalLink } from "./link.ts";

export type LocalVmConfig = VmConfig & { sandbox: boolean };

const wordsOf = ({ name, script, args }: Script) => ["-c", script, name, ...args];

export function localMachine(config: Config, vm: Pick<LocalVmConfig, "name" | "sandbox">): Machine {
  const path = ownPath();
  const machine: Machine = {
    id: vm.name,
    runsFolder: join(config.dataDir, "runs", vm.name),
    cachesFolder: join(config.dataDir, "caches", vm.name),
    linksFolder: join(config.dataDir, "links", vm.name),
    openLink: (folder, accept) => openLocalLink(machine, folder, accept),
    survey: async () => ({ home: homedir(), path, absolute: (folder) => folder }),
    confine: vm.sandbox ? bubblewrap(privateOf(config)) : unconfined,
    variables: { HOME: homedir(), ...process.env },
    spawn: async (script) => spawnApart("/bin/sh", wordsOf(script), path),
    run: async (call) => outputOf(call.name, await spawnScript("/bin/sh", wordsOf(call), path, call)),
  };
  return machine;
}

export const requireLocalSandbox = (machine: Machine, vm: string) =>
  requireBubblewrap(machine, vm, {
    code: "bad_config",
    advice: "Install bubblewrap and allow it user namespaces",
    risk: "agents run as Forgehand's own user and can read its configuration, tokens and data",
  });

/** Forgehand's own machine, for the commands of its administrator. */
export const ownMachine = (config: Config) => localMachine(config, { name: "own", sandbox: false });
