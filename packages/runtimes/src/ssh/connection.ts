import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { quote } from "@forgehand/shared/text";
import type { Machine, Script, ScriptCall } from "../machine/machine.ts";
import { ownPath } from "../machine/search-path.ts";
import { outputOf, spawnApart, spawnScript } from "../machine/spawn-script.ts";
import {
  clientFolder,
  digestOf,
  filesStartingWith,
  holdsKey,
  pathSetting,
  sshArguments,
  writeKnownHosts,
} from "./client.ts";
import { type Contact, SSH_FAILED } from "./contact.ts";
import type { SshVmConfig } from "./types.ts";

const CLOSE_BOUNDS = { name: "close", maxOutputBytes: 4_096, deadlineMs: 10_000 };
const HOSTS = ".hosts";
const HEARD = { code: 0, stdout: Buffer.alloc(0), stderr: "" };

export type Pin = { hostKey: string; generation: number };

/** What the user's own start-up files print comes before this, and is no part of a script's output. */
const OUTPUT_BEGINS = "forgehand-output-begins\n";
const MAX_GREETING_BYTES = 64 * 1024;

/**
 * Runs scripts over one shared connection. ssh checks the host key only when it opens that, so the socket is named
 * after the pin, and no call can travel over a connection that was opened under another.
 */
export function connect(owner: string, vm: SshVmConfig, pin: Pin, contact: Contact): Pick<Machine, "run" | "spawn"> {
  const name = connectionName(owner, vm, pin);

  async function argumentsFor(script: Script): Promise<string[]> {
    const socket = join(clientFolder(), name);
    if (!holdsKey(socket + HOSTS, pin.hostKey)) {
      await disconnect(owner, vm, name);
      writeKnownHosts(socket + HOSTS, pin.hostKey);
    }
    const settings = [
      "StrictHostKeyChecking=yes",
      pathSetting("UserKnownHostsFile", socket + HOSTS),
      "ControlMaster=auto",
      "ControlPersist=60",
      pathSetting("ControlPath", socket),
    ];
    return [...sshArguments(vm, settings), remoteCommand(script)];
  }

  async function run(call: ScriptCall): Promise<Buffer> {
    const bounds = { ...call, maxOutputBytes: call.maxOutputBytes + MAX_GREETING_BYTES };
    const result = await spawnScript("ssh", await argumentsFor(call), ownPath(), bounds);
    const output = outputOf(call.name, contact(result, pin.hostKey));
    const begins = output.indexOf(OUTPUT_BEGINS);
    // A forced command, or a shell that refuses logins, can succeed without having run the script.
    if (begins < 0) return outputOf(call.name, { ...result, code: "no sign of having run", stderr: output.toString() });
    return output.subarray(begins + OUTPUT_BEGINS.length);
  }

  async function spawn(script: Script): Promise<ChildProcessWithoutNullStreams> {
    const child = spawnApart("ssh", await argumentsFor(script), ownPath());
    // While runs are quiet, this is the only sign that an outage has ended.
    child.stdout.on("data", () => contact(HEARD, null));
    return child;
  }

  return { run, spawn };
}

/** Ends this host's shared connections to the VM, those that an earlier executor left included. */
export async function disconnect(owner: string, vm: SshVmConfig, except?: string): Promise<void> {
  for (const name of filesStartingWith(prefixOf(owner, vm))) {
    if (except && name.startsWith(except)) continue;
    const file = join(clientFolder(), name);
    if (!name.endsWith(HOSTS)) {
      await spawnScript(
        "ssh",
        sshArguments(vm, [pathSetting("ControlPath", file)], ["-O", "exit"]),
        ownPath(),
        CLOSE_BOUNDS,
      );
    }
    await rm(file, { force: true });
  }
}

const prefixOf = (owner: string, vm: SshVmConfig) => `${digestOf(owner, vm.name)}-`;

export const connectionName = (owner: string, vm: SshVmConfig, pin: Pin) =>
  `${prefixOf(owner, vm)}${digestOf(vm.host, vm.port, vm.user, vm.identityFile, pin)}`;

/** The file is there once a script has been run. */
export const knownHostsOf = (owner: string, vm: SshVmConfig, pin: Pin) =>
  join(clientFolder(), connectionName(owner, vm, pin) + HOSTS);

/** The user's login shell reads this line, so every word in it is quoted. */
export function remoteCommand({ name, script, args }: Script): string {
  const words = [script, name, ...args].map(quote).join(" ");
  const start = `printf %s ${quote(OUTPUT_BEGINS)} && cd && LC_ALL=C PATH="$PATH:$HOME/.local/bin" /bin/sh -c ${words}`;
  return `${start}; code=$?; exit $((code == ${SSH_FAILED} ? ${SSH_FAILED - 1} : code))`;
}
