import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { Fault } from "@forgehand/shared/fault";
import { inLinkFolder } from "../bridge/link-folder.ts";
import { listenAt } from "../bridge/listen.ts";
import type { Link, Machine } from "../machine/machine.ts";
import { ownPath } from "../machine/search-path.ts";
import { vmScript } from "../machine/shell.ts";
import { spawnApart } from "../machine/spawn-script.ts";
import { clientFolder, filesStartingWith, pathSetting, sshArguments } from "./client.ts";
import { knownHostsOf, type Pin, remoteCommand } from "./connection.ts";
import type { SshVmConfig } from "./types.ts";

const PREFIX = "link-";
const DEADLINE_MS = 30_000;
/** `link-hold.sh` ends after 30 s without one. */
const HEARTBEAT_MS = 5_000;
const OUTPUT_KEPT = 2_000;
/** Ends ssh with its input, and the reverse. By itself, ssh would stay for as long as any forwarded connection. */
const TETHERED_SSH = '{ cat; kill 0; } | { ssh "$@"; kill 0; }';

type Target = { owner: string; vm: SshVmConfig; pin: Pin; machine: Machine };

/**
 * Forwards a socket on the VM to one here, over a connection of its own. That lasts only while this process holds its
 * input open, so it ends even when this process is killed.
 */
export function openSshLink({ owner, vm, pin, machine }: Target, folder: string, accept: (socket: Socket) => void) {
  return inLinkFolder(machine, folder, async (remote, name): Promise<Link> => {
    await removeDeadSockets();
    const local = join(clientFolder(), PREFIX + name);
    const server = await listenAt(local, accept);
    const settings = [
      ["StrictHostKeyChecking=yes", pathSetting("UserKnownHostsFile", knownHostsOf(owner, vm, pin))],
      ["ControlPath=none", "ExitOnForwardFailure=yes"],
    ].flat();
    const hold = remoteCommand({ name: "link-hold", script: vmScript("link-hold"), args: [folder, name] });
    const args = ["-c", TETHERED_SSH, "link", ...sshArguments(vm, settings, ["-R", `${remote}:${local}`]), hold];
    // It leads a process group, which is all that its `kill 0` reaches.
    const child = spawnApart("/bin/sh", args, ownPath());
    const heartbeat = setInterval(() => child.stdin.write("\n"), HEARTBEAT_MS).unref();
    let isClosed = false;
    function close(): void {
      isClosed = true;
      clearInterval(heartbeat);
      server.close();
      child.stdin.destroy();
    }
    child.stdin.on("error", close);
    child.on("error", close).on("exit", close);
    try {
      await untilLinked(child, vm);
    } catch (error) {
      close();
      throw error;
    }
    return { isOpen: () => !isClosed && existsSync(local), close };
  });
}

function untilLinked(child: ChildProcessWithoutNullStreams, vm: SshVmConfig): Promise<void> {
  return new Promise((resolve, reject) => {
    let [stdout, stderr] = ["", ""];
    const deadline = setTimeout(() => fail("it took too long"), DEADLINE_MS).unref();
    function fail(why: string): void {
      clearTimeout(deadline);
      reject(linkFault(vm, why));
    }
    child.stderr.on("data", (piece: Buffer) => (stderr = (stderr + piece.toString()).slice(-OUTPUT_KEPT)));
    child.stdout.on("data", (piece: Buffer) => {
      stdout = (stdout + piece.toString()).slice(-OUTPUT_KEPT);
      if (!stdout.endsWith("linked\n")) return;
      clearTimeout(deadline);
      resolve();
    });
    child.on("error", (error) => fail(error.message));
    child.on("close", () => fail(stderr.trim() || "the connection was lost"));
  });
}

function linkFault({ user }: SshVmConfig, why: string): Fault {
  if (!why.includes("remote port forwarding failed")) {
    return new Fault("machine_failed", `The VM's link to the gateway could not be made: ${why}`, { transient: true });
  }
  return new Fault("vm_unfit", "The VM's sshd refuses to forward a socket, which a run needs to reach the gateway.", {
    remedy:
      "Set AllowStreamLocalForwarding and AllowTcpForwarding to yes or remote in its sshd_config, without DisableForwarding. " +
      `If ${user}'s key has \`restrict\` in authorized_keys, add \`port-forwarding\`.`,
  });
}

/** A process that was killed leaves its sockets behind. */
async function removeDeadSockets(): Promise<void> {
  for (const name of filesStartingWith(PREFIX)) {
    const file = join(clientFolder(), name);
    const socket = connect(file);
    await once(socket, "connect").catch((error: NodeJS.ErrnoException) => {
      if (error.code === "ECONNREFUSED") rmSync(file, { force: true });
    });
    socket.destroy();
  }
}
