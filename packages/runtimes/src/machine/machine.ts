import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { type Fault, isFault } from "@forgehand/shared/fault";
import { absoluteEntries } from "./search-path.ts";
import { vmScript } from "./shell.ts";

const QUICK_MS = 60_000;
const HEADER_BYTES = 64 * 1024;

type ScriptInput = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export type Script = {
  /** What to call the script in an error. */
  name: string;
  script: string;
  /** Others on the machine can read these, so nothing secret goes here. */
  args: string[];
};

export type ScriptCall = Script & {
  input?: ScriptInput;
  maxOutputBytes: number;
  deadlineMs: number;
};

/** How a run's stages are kept from the rest of the machine. */
export type Confinement = {
  /** The command that goes in front of each stage. Empty without a sandbox. */
  command: string[];
  /** The path of the run's box as its stages see it. */
  inside: string;
  /** The path of the project's cache as they see it. */
  cacheInside: string;
  /** The path of the machine's link folder as they see it. */
  linksInside: string;
  /** They have a network of their own, and reach others only through the bridge. */
  isSealed: boolean;
  /** Files that the command needs, by their path in the box. */
  files: Record<string, string>;
};

/** `path` is the PATH that runs get. */
type Survey = { home: string; path: string; absolute: (folder: string) => string };

/** `loginFolders` hold a login that the agent renews itself, so it may write there. */
export type Reach = { network: "sealed" | "open"; links: string; loginFolders: string[] };

/** An executor's socket in a machine's link folder. */
export type Link = { isOpen(): boolean; close(): void };

/** `program` is the agent's command, if there is one, and `paths` are the PATHs that the run will use. */
export type Needs = { program: string[]; paths: string[]; home: string; cache: string; reach: Reach };

/** Where runs happen. All that it needs on the far side is a POSIX shell, Perl and git. */
export type Machine = {
  /** The same for as long as the machine is reached in the same way. */
  id: string;
  /** Holds one folder for each run. Over SSH, this and the next may be given from the user's home. */
  runsFolder: string;
  /** Holds one folder for each project. */
  cachesFolder: string;
  /** Holds a link folder for each repository. That has a socket for each executor, through which runs reach the gateway. */
  linksFolder: string;
  /** Makes a socket in a link folder, whose connections come to this process. Throws `vm_unfit` if the machine never can. */
  openLink(folder: string, accept: (socket: Socket) => void): Promise<Link>;
  /** The variables of its user, where that is Forgehand's own. Otherwise a login is asked. */
  variables?: Partial<Record<string, string>>;
  /** Asked for each run, since a toolchain changes it. */
  survey(): Promise<Survey>;
  confine(box: string, needs: Needs): Confinement;
  /** Throws `vm_unfit` if its sandbox does not start. A machine that was tried when it was opened need not have it. */
  requireSandbox?(): Promise<void>;
  /**
   * Runs a script with `sh`, in a session of its own, and gives its output once nothing holds that open.
   * Throws a transient fault if it fails or passes a bound, or one that `isContactLost` knows.
   */
  run(call: ScriptCall): Promise<Buffer>;
  /** Starts a script that lasts, and that ends with its input. Other lines may come before its output. */
  spawn(script: Script): Promise<ChildProcessWithoutNullStreams>;
};

/** The link to the machine has failed, for now (`vm_dropped`) or for long enough to block it (`vm_out_of_reach`). */
export const isContactLost = (error: unknown): error is Fault => isFault(error, "vm_dropped", "vm_out_of_reach");

export type ScriptLimits = { input?: ScriptInput; outputBytes?: number; deadlineMs?: number; script?: string };

/** Runs one of the scripts in `assets/vm`. */
export function callScript(machine: Machine, name: string, args: (string | number)[], limits: ScriptLimits = {}) {
  const { input, outputBytes = 0, deadlineMs = QUICK_MS, script = vmScript(name) } = limits;
  const maxOutputBytes = outputBytes + HEADER_BYTES;
  return machine.run({ name, script, args: args.map(String), input, maxOutputBytes, deadlineMs });
}

/** The user that scripts run as, with the PATH of a login. */
export async function readAccount(machine: Machine): Promise<{ home: string; user: string; path: string }> {
  const [home = "/", user = "", path = ""] = (await callScript(machine, "survey", ["."])).toString().split("\n");
  return { home, user, path: absoluteEntries(`${home}/.local/bin:${path}`) };
}

export function unconfined(box: string, { cache, reach }: Needs): Confinement {
  return { command: [], inside: box, cacheInside: cache, linksInside: reach.links, isSealed: false, files: {} };
}
