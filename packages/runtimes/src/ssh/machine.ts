import { posix } from "node:path";
import type { Config } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import { type Machine, readAccount, unconfined } from "../machine/machine.ts";
import type { Trust } from "../machine/runtime.ts";
import { bubblewrap, requireBubblewrap } from "../sandbox/bubblewrap.ts";
import { type Private, privateOf } from "../sandbox/mounts.ts";
import { connect, connectionName } from "./connection.ts";
import type { Contact } from "./contact.ts";
import { openSshLink } from "./link.ts";
import type { SshVmConfig } from "./types.ts";

const NO_SANDBOX = {
  code: "vm_unfit",
  advice:
    "Install bubblewrap on the VM and allow it user namespaces, for example with `sudo apt-get install -y bubblewrap` in its toolchain",
  risk: "its runs can read and change each other and all that its user can, and their network is not restricted",
} as const;

/** Machines with the same `owner` and name share a connection. */
export function sshMachine(config: Config, owner: string, vm: SshVmConfig, trust: Trust, contact: Contact): Machine {
  const pin = trust?.hostKey ? { hostKey: trust.hostKey, generation: trust.generation } : null;
  const machine: Machine = {
    id: pin ? connectionName(owner, vm, pin) : vm.name,
    runsFolder: posix.join(vm.workDir, "runs", vm.name),
    cachesFolder: posix.join(vm.workDir, "caches", vm.name),
    linksFolder: posix.join(vm.workDir, "links", vm.name),
    openLink: pin ? (folder, accept) => openSshLink({ owner, vm, pin, machine }, folder, accept) : refuse,
    confine: vm.sandbox ? bubblewrap(privateOn(config, vm)) : unconfined,
    ...(vm.sandbox && { requireSandbox: () => requireBubblewrap(machine, vm.name, NO_SANDBOX) }),
    ...(pin ? connect(owner, vm, pin, contact) : { run: refuse, spawn: refuse }),
    async survey() {
      const { home, path } = await readAccount(machine);
      return { home, path, absolute: (folder) => posix.resolve(home, folder) };
    },
  };
  return machine;
}

/** The work folder may be the home itself, so only Forgehand's own folders within it are sealed. */
function privateOn(config: Config, { workDir }: SshVmConfig): Private {
  const { folders, sealed, files } = privateOf(config);
  const own = ["runs", "caches", "toolchain", "doctor", "links"].map((name) => posix.join(workDir, name));
  return { folders: [...folders, workDir], sealed: [...sealed, ...own], files };
}

/** Only setting a VM up may trust a key, as when its kind was changed under a run. */
async function refuse(): Promise<never> {
  throw new Fault("vm_out_of_reach", "It has not been set up, so no host key is trusted yet.");
}
