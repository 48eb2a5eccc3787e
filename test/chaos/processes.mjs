// The process table. A piece has a PID namespace of its own, so this sees only its processes.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process can end at any moment. */
function orElse(fallback, read) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const fileOf = (pid, name) => orElse("", () => readFileSync(`/proc/${pid}/${name}`, "utf8"));

export function listProcesses() {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const status = fileOf(pid, "status");
    const [name, parent] = [/^Name:\t(.*)/m, /^PPid:\t(\d+)/m].map((field) => field.exec(status)?.[1]);
    const command = fileOf(pid, "cmdline").replaceAll("\0", " ").slice(0, 200);
    // Without mapped files and shared memory, which would count once for each process.
    const bytes = Number(/^RssAnon:\s+(\d+)/m.exec(status)?.[1] ?? 0) * 1_024;
    return parent ? [{ pid: Number(pid), parent: Number(parent), name, command, bytes }] : [];
  });
}

/** The process, its parent, and so on. */
export function lineageOf(member, processes) {
  const parent = processes.find(({ pid }) => pid === member.parent);
  return parent ? [member, ...lineageOf(parent, processes)] : [member];
}

/** The lineage of the process that has a loopback connection from one port to the other. Empty if none has. */
export function lineageOfClient(fromPort, toPort) {
  const address = (port) => `0100007F:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  const rows = readFileSync("/proc/net/tcp", "utf8").split("\n");
  const row = rows.find((each) => each.includes(` ${address(fromPort)} ${address(toPort)} `));
  const socket = `socket:[${row?.trim().split(/ +/)[9]}]`;
  const holdsIt = ({ pid }) =>
    orElse([], () => readdirSync(`/proc/${pid}/fd`)).some(
      (fd) => orElse("", () => readlinkSync(`/proc/${pid}/fd/${fd}`)) === socket,
    );
  const processes = listProcesses();
  const client = processes.find((each) => !/^(postgres|gitea)/.test(each.name) && holdsIt(each));
  return client ? lineageOf(client, processes) : [];
}
