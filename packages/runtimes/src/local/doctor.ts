import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Config, ok, warn } from "@forgehand/config";
import { requirePerl } from "../machine/perl.ts";
import type { TrialMachine } from "../machine/runtime.ts";
import { type LocalVmConfig, localMachine, requireLocalSandbox } from "./machine.ts";

/** Throws if this machine has no Perl, or cannot give the sandbox that the VM asks for. */
export async function tryLocal(config: Config, vm: LocalVmConfig): Promise<TrialMachine> {
  const machine = localMachine(config, vm);
  await requirePerl(machine, vm.name);
  if (vm.sandbox) await requireLocalSandbox(machine, vm.name);
  const verdict = vm.sandbox
    ? ok("Bubblewrap starts a sandbox.")
    : warn(
        "There is no sandbox, so an agent can read whatever this user can, Forgehand's tokens included.",
        `On Linux, install bubblewrap and set vms.${vm.name}.sandbox to true. Otherwise use an SSH VM.`,
      );
  const runsFolder = await realpath(await mkdtemp(join(tmpdir(), "forgehand-doctor-")));
  return {
    machine: { ...machine, runsFolder },
    verdict,
    close: () => rm(runsFolder, { recursive: true, force: true }),
  };
}
