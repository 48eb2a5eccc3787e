import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { type Config, ok, warn } from "@forgehand/config";
import { fingerprintOf } from "@forgehand/db";
import { Fault, isFault } from "@forgehand/shared/fault";
import { requirePerl } from "../machine/perl.ts";
import type { TrialMachine } from "../machine/runtime.ts";
import { disconnect } from "./connection.ts";
import { watchContact } from "./contact.ts";
import { learnHostKey } from "./host-key.ts";
import { sshMachine } from "./machine.ts";
import type { SshVmConfig } from "./types.ts";

/** Logs in under the pinned host key, or under whichever the VM has if none is pinned yet. It pins nothing. */
export async function trySsh(config: Config, vm: SshVmConfig, pinned: string | null): Promise<TrialMachine> {
  // Connections go by their owner. This one must neither use nor end those of a running executor.
  const owner = `doctor-${randomUUID()}`;
  const contact = () => watchContact(vm, Number.POSITIVE_INFINITY);
  const close = () => disconnect(owner, vm);
  try {
    const hostKey = pinned ?? (await learnHostKey(vm, contact()));
    const machine = sshMachine(config, owner, vm, { hostKey, generation: 0 }, contact());
    await machine.survey();
    await requirePerl(machine, vm.name);
    await machine.requireSandbox?.();
    const trust = pinned ? "is the pinned one" : "will be pinned at the next start";
    const login = `Logged in as ${vm.user}@${vm.host}. Its host key, ${fingerprintOf(hostKey)}, ${trust}.`;
    const verdict = vm.sandbox
      ? ok(`${login} Bubblewrap starts a sandbox.`)
      : warn(
          `${login} There is no sandbox, so its runs can read and change each other and all that ${vm.user} can.`,
          `Install bubblewrap on the VM, and set vms.${vm.name}.sandbox to true.`,
        );
    return { machine: { ...machine, runsFolder: posix.join(vm.workDir, "doctor") }, verdict, close };
  } catch (error) {
    await close();
    throw isFault(error) && !error.remedy
      ? new Fault(error.code, error.message, { remedy: remedyFor(error, vm) })
      : error;
  }
}

function remedyFor({ code }: Fault, { name, user, identityFile }: SshVmConfig): string {
  if (code === "vm_out_of_reach") {
    return `If it was reinstalled, trust the new key with \`forgehand vm ready ${name}\`. If not, find out what answers there.`;
  }
  if (code === "vm_dropped") {
    return `Check vms.${name}.host and port, and that ${user}'s authorized_keys there holds the public half of ${identityFile}, which must have mode 0600 and no passphrase.`;
  }
  return `Check that ssh is installed here, and that ${user} has a POSIX shell on the VM and no forced command.`;
}
