import { createHash, randomUUID } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Fault } from "@forgehand/shared/fault";
import type { SshVmConfig } from "./types.ts";

/** The name that the key goes by in a known-hosts file, whatever the VM's address. */
export const HOST_ALIAS = "forgehand-vm";
/** A socket's whole path must fit in about a hundred bytes. */
const MAX_TEMP_PATH = 30;

const SETTINGS = [
  ["BatchMode=yes", "IdentitiesOnly=yes", "IdentityAgent=none", "PreferredAuthentications=publickey"],
  ["GlobalKnownHostsFile=/dev/null", `HostKeyAlias=${HOST_ALIAS}`, "HashKnownHosts=no", "UpdateHostKeys=no"],
  ["CheckHostIP=no", "ForwardAgent=no", "LogLevel=ERROR"],
  ["ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3"],
].flat();

export const digestOf = (...parts: unknown[]) =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 12);

/** ssh splits a setting at spaces, and expands `%` in it. */
export const pathSetting = (name: string, path: string) =>
  `${name}="${path.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;

/** All of ssh's arguments up to the remote command. Nothing comes from the user's own configuration or agent. */
export function sshArguments(vm: SshVmConfig, settings: string[], flags: string[] = []): string[] {
  const all = [...SETTINGS, pathSetting("IdentityFile", vm.identityFile), ...settings];
  const options = all.flatMap((setting) => ["-o", setting]);
  return ["-F", "/dev/null", "-T", ...options, ...flags, "-p", String(vm.port), "-l", vm.user, "--", vm.host];
}

/** Holds control sockets and known-hosts files. Whoever can write there can stand in for a VM. */
export function clientFolder(): string {
  const uid = process.getuid?.();
  const folder = join(tmpdir().length > MAX_TEMP_PATH ? "/tmp" : tmpdir(), `forgehand-ssh-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return folder;
  throw new Fault("bad_config", `${folder} is not a private folder of this user's.`, {
    remedy: "Remove it, or set TMPDIR to a folder with a short path.",
  });
}

export function filesStartingWith(prefix: string): string[] {
  return readdirSync(clientFolder()).filter((name) => name.startsWith(prefix));
}

/** A power cut can leave the file empty. */
export function holdsKey(file: string, hostKey: string): boolean {
  return existsSync(file) && readFileSync(file, "utf8").includes(hostKey);
}

/** Other executors on this host may be reading the file. */
export function writeKnownHosts(file: string, hostKey: string): void {
  const draft = join(clientFolder(), randomUUID());
  try {
    writeFileSync(draft, `${HOST_ALIAS} ${hostKey}\n`);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
