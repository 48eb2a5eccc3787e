import type { Config } from "@forgehand/config";
import { ADMINISTRATOR, OPERATOR_TOKEN_PREFIX, type VmCommand } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { awaitVmCommand, type Db, findToken, listVms, addVmCommand, refuseIfAllPaused, vmNamed } from "@forgehand/db";
import { type CommonOptions, loadConfig } from "../config.ts";
import { withStore } from "../database.ts";
import { asJson, oneLine, table } from "../output/text.ts";
import { masked, reading } from "./reading.ts";

const APPLY_WAIT_MS = 8_000;
const SETUP_WAIT_MS = 60_000;
const STORED =
  "The vm service has not answered, so it may be stopped. The command is stored, and applies before any run starts.";

async function whoRuns(db: Db, config: Config): Promise<string> {
  const token = process.env.FORGEHAND_TOKEN?.trim();
  if (!token?.startsWith(OPERATOR_TOKEN_PREFIX)) return ADMINISTRATOR;
  const found = await findToken(db, config, token);
  if (found) return found.operator;
  throw new Fault("refused", "The token in FORGEHAND_TOKEN is unknown or revoked, or its operator has been removed.", {
    remedy: "Make another with `forgehand token create`, or unset it to act as the administrator.",
  });
}

/** The command goes through the database, so it can be given while Forgehand is stopped. */
async function give(db: Db, config: Config, command: VmCommand): Promise<"done" | "applied" | "waiting"> {
  const id = await addVmCommand(db, command, await whoRuns(db, config));
  const state = await awaitVmCommand(db, id, APPLY_WAIT_MS);
  if (state !== "applied") return state;
  console.error("Setting the VM up…");
  return awaitVmCommand(db, id, SETUP_WAIT_MS);
}

function requireVm(config: Config, name: string): string {
  const vm = vmNamed(config, name);
  if (vm) return vm;
  throw new Fault("bad_usage", `There is no VM or project called "${name}".`, {
    remedy: `The VMs are ${[...config.vms.keys()].join(", ")}.`,
  });
}

export async function list(options: CommonOptions): Promise<void> {
  const vms = await reading(options, async (reader) => masked(reader, await listVms(reader.db, reader.config)));
  if (options.json) return console.log(asJson({ vms }));
  const rows = vms.map(({ name, kind, running, slots, waiting, hostKey, blocked }) => {
    const state = blocked ? `blocked: ${blocked.reason}` : "ready";
    return [name, kind, `${running}/${slots}`, String(waiting), hostKey ?? "-", state];
  });
  console.log(table([["VM", "KIND", "RUNNING", "WAITING", "HOST KEY", "STATE"], ...rows]));
}

export async function block(name: string, reason: string[], options: CommonOptions): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const vm = requireVm(config, name);
  const state = await withStore(config, (db) => give(db, config, { type: "vm.block", vm, reason: reason.join(" ") }));
  const done = `${vm} is blocked. Runs that have begun go on. \`forgehand vm ready ${vm}\` lifts the block.`;
  console.log(state === "waiting" ? STORED : done);
}

export async function ready(name: string, options: CommonOptions): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const vm = requireVm(config, name);
  const said = await withStore(config, async (db) => {
    const state = await give(db, config, { type: "vm.ready", vm });
    if (state === "waiting") return STORED;
    const now = (await listVms(db, config)).find((each) => each.name === vm);
    if (now?.blocked) throw new Fault("vm_blocked", `${vm} is blocked again: ${oneLine(now.blocked.reason)}`);
    const key = now?.hostKey ? ` Its host key, now trusted, is ${now.hostKey}.` : "";
    return state === "done"
      ? `${vm} is ready.${key}`
      : `${vm} is still being set up, and takes runs once that is done.${key}`;
  });
  console.log(said);
}

export const setPause = (type: "pause" | "unpause") => async (name: string | undefined, options: CommonOptions) => {
  const project = name ?? null;
  const config = loadConfig(options.config, process.env);
  if (project !== null && !config.projects.has(project)) {
    throw new Fault("bad_usage", `There is no project called "${project}".`, {
      remedy: "Give a name from under `projects`, or none for all.",
    });
  }
  const state = await withStore(config, async (db) => {
    if (type === "unpause") await refuseIfAllPaused(db, project);
    return give(db, config, { type, project });
  });
  const done = type === "pause" ? "is paused: no run starts and no deadline passes" : "goes on";
  console.log(state === "waiting" ? STORED : `${project ?? "Everything"} ${done}.`);
};
