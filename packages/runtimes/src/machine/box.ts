// The files of a box, whatever it is for: a run, a VM's toolchain, or a trial of an agent.
import { limiterProgram, limiterWords, type Share } from "../limits/limiter.ts";
import type { Confinement } from "./machine.ts";
import type { BoxFiles } from "./lifecycle.ts";
import { asArguments, assignments, readAsset, vmScript } from "./shell.ts";

/** The time that each stage gets, in seconds. Collecting and teardown happen only if they have one. */
type Stages = { work: number; collect?: number; teardown?: number };

/** What `supervise.sh` needs to see a box through its stages. `work` names the script of the first. Only a run has a `share`. */
export function supervisedFiles(
  { inside, command, files }: Pick<Confinement, "inside" | "command" | "files">,
  work: "work" | "toolchain" | "reimage",
  seconds: Stages,
  share?: Share,
): BoxFiles {
  const settings = {
    inside,
    writes: seconds.collect ? "yes" : "no",
    has_teardown: seconds.teardown ? "yes" : "no",
    limits: share ? limiterWords(share, command.length > 0).join(" ") : "",
    work_seconds: seconds.work,
    collect_seconds: seconds.collect ?? 0,
    teardown_seconds: seconds.teardown ?? 0,
  };
  // A daemon that a reimage starts may be the VM itself.
  const keeper = ["perl", `${inside}/given/keeper.pl`, ...(work === "reimage" ? ["--leave-daemons"] : [])];
  return {
    ...files,
    "control/supervise.sh": vmScript("supervise"),
    "control/settings.sh": assignments(settings) + asArguments([...command, ...keeper]),
    ...(share && { "control/limits.pl": limiterProgram() }),
    "given/keeper.pl": readAsset("keeper.pl"),
    "given/work.sh": vmScript(`stages/${work}`),
    ...(seconds.collect && { "given/collect.sh": vmScript("stages/collect") }),
    ...(seconds.teardown && { "given/teardown.sh": vmScript("stages/teardown") }),
    "out/step": "start\n",
  };
}

/** The functions with which a writing run's stages tell the agent's changes from all else in its workspace. */
export function collectingScript(): string {
  return ["git", "before", "history", "files", "left-out", "submodules"]
    .map((name) => readAsset(`collect/${name}.sh`))
    .join("\n");
}

/** Commands that a stage runs in order, a file each. */
export function commandFiles(folder: "setup" | "checks" | "teardown", commands: string[]): BoxFiles {
  return Object.fromEntries(commands.map((command, index) => [`given/${folder}/${index + 1}`, `${command}\n`]));
}

/** Has the work stage fill the state folder from an archive. */
export function stateFiles(archive: Uint8Array): BoxFiles {
  return { "given/state": archive, "given/unpack-state.pl": readAsset("unpack-state.pl") };
}

/** How the work stage starts an agent. */
export function invocationFiles(
  { command, files = {} }: { command: string[]; files?: Record<string, string> },
  variables: Record<string, string>,
): BoxFiles {
  return {
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`given/${name}`, text])),
    "given/agent.sh": assignments(variables, "export ") + asArguments(command),
  };
}
