import { spawn } from "node:child_process";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Fault } from "@forgehand/shared/fault";
import type { ScriptCall } from "./machine.ts";

const STDERR_KEPT = 4_000;
const STDERR_SHOWN = 500;

export type Spawned = { code: number | string; stdout: Buffer; stderr: string };
type Bounds = Omit<ScriptCall, "script" | "args">;

function stepFault(name: string, why: string, cause?: unknown): Fault {
  return new Fault("machine_failed", `The step "${name}" ${why}`, { transient: true, cause });
}

/** Starts a program in a session of its own, with none of Forgehand's variables. */
export const spawnApart = (program: string, args: string[], path: string) =>
  spawn(program, args, { cwd: "/", env: { PATH: path, LC_ALL: "C" }, detached: true });

/** Runs the program that carries a script. Throws if it cannot start or passes a bound. */
export function spawnScript(program: string, args: string[], path: string, bounds: Bounds): Promise<Spawned> {
  const { name, input, maxOutputBytes, deadlineMs } = bounds;
  return new Promise((resolve, reject) => {
    const child = spawnApart(program, args, path);
    const output: Buffer[] = [];
    let outputBytes = 0;
    let stderr = "";

    function fail(why: string, cause?: unknown): void {
      reject(stepFault(name, why, cause));
      clearTimeout(deadline);
      child.stdout.destroy();
      child.stderr.destroy();
      if (child.pid && child.exitCode === null && child.signalCode === null) killGroup(child.pid);
    }

    const deadline = setTimeout(() => fail("took too long."), deadlineMs);
    child.stderr.on("data", (piece: Buffer) => (stderr = (stderr + piece.toString()).slice(-STDERR_KEPT)));
    child.stdout.on("data", (piece: Buffer) => {
      outputBytes += piece.length;
      if (outputBytes > maxOutputBytes) fail("wrote more than it should.");
      else output.push(piece);
    });
    child.on("error", (error) => fail(`could not start: ${error.message}`, error));
    child.on("close", (code, signal) => {
      clearTimeout(deadline);
      resolve({ code: code ?? signal ?? "no code", stdout: Buffer.concat(output), stderr: stderr.trim() });
    });
    // A script that stops reading says why by its exit code. Only a fault of the input's own is news.
    pipeline(Readable.from(input ?? []), child.stdin).catch((error: unknown) => {
      if (error instanceof Fault) fail(`got no input: ${error.message}`, error);
    });
  });
}

/** Throws unless the script succeeded. */
export function outputOf(name: string, { code, stdout, stderr }: Spawned): Buffer {
  if (code !== 0) throw stepFault(name, `ended with ${code}: ${stderr.slice(-STDERR_SHOWN)}`);
  return stdout;
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}
