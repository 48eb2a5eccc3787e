import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  type Config,
  defaultedKeys,
  ok,
  type ProjectEntry,
  readEnvironment,
  sharedSettings,
  skip,
  withProject,
} from "@forgehand/config";
import { openForgeSetup } from "@forgehand/forges";
import { loadConfig, parseConfig } from "../config.ts";
import { within } from "../doctor/finding.ts";
import { requireKind } from "../doctor/kind.ts";
import { webhookTarget } from "../doctor/webhook.ts";
import { badUsage, type Dialog } from "./dialog.ts";
import { commandLine, howToStart } from "./next-steps.ts";
import { askCommands, askRepository, type CommandFlags, nameFor } from "./project-steps.ts";
import { replaceFile } from "./save.ts";
import { addWebhooks } from "./webhook-steps.ts";

const SECTIONS = { forge: "forges", vm: "vms", agent: "agents" } as const;
type Key = keyof typeof SECTIONS;

export type AddFlags = CommandFlags &
  Partial<Record<Key | "name" | "base" | "adminToken", string>> & { config: string };

/** What the new projects name: the flags, else nothing where `defaults` says, else what all projects so far name. */
async function chooseEntries(
  dialog: Dialog,
  config: Config,
  defaulted: string[],
  flags: AddFlags,
): Promise<ProjectEntry> {
  const entry: ProjectEntry = {};
  for (const key of ["forge", "vm", "agent"] as const) {
    if (!flags[key] && defaulted.includes(key)) continue;
    const known = [...config[SECTIONS[key]].keys()];
    const used = new Set([...config.projects.values()].map((project) => project[key]));
    const labels = known.map((name): [string, string] => [name, name]);
    const likely = used.size > 0 ? [...used] : known;
    const chosen = flags[key] ?? (likely.length === 1 ? likely[0] : await dialog.ask?.choose(`Which ${key}?`, labels));
    if (!chosen || !known.includes(chosen)) throw badUsage(`Say which ${key}: --${key} ${known.join(", or ")}.`);
    entry[key] = chosen;
  }
  return flags.base ? { ...entry, base: flags.base } : entry;
}

/** Adds all of the repositories, or none. One that is there already is left as it is, and still gets its webhook. */
export async function addProjects(
  dialog: Dialog,
  repos: string[],
  flags: AddFlags,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (flags.name && repos.length > 1) throw badUsage("--name is for one repository at a time.");
  const config = loadConfig(flags.config, env);
  const original = readFileSync(config.file, "utf8");
  const defaulted = defaultedKeys(original);
  const plain = (text: string) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const parse = (text: string) => parseConfig(config.file, plain(text), env);
  const { settings: shared, withheld } = sharedSettings(config.file, plain(original));
  // The others' roles would take the work from the agent that was asked for.
  if (flags.agent) delete shared.roles;
  const common = { ...(await chooseEntries(dialog, config, defaulted, flags)), ...shared };

  // What a new project inherits is known best by reading one.
  const taken = [...config.projects.keys()];
  const trial = nameFor("new/project", taken);
  const withTrial = withProject(original, trial, { repo: `forgehand-trial/${trial}`, ...common });
  const inherited = parse(withTrial).projects.get(trial);
  const forgeConfig = config.forges.get(inherited?.forge ?? "");
  if (!inherited || !forgeConfig) throw new Error("The project that was added could not be read back.");
  const forge = await openForgeSetup(forgeConfig, config.caFile);
  await within(requireKind(forgeConfig, config.caFile));
  const { login: bot } = await within(forge.checkToken());
  const session = { config: forgeConfig, caFile: config.caFile, forge, bot };

  let text = original;
  const found = new Set<string>();
  const added: string[] = [];
  for (const given of repos) {
    const { fullName: repo, proposed } = await askRepository(dialog, session, given, inherited.base);
    found.add(repo);
    const projects = [...parse(text).projects.values()];
    const same = projects.find(
      (each) => each.forge === forgeConfig.name && each.repo.toLowerCase() === repo.toLowerCase(),
    );
    if (same) {
      dialog.tell(ok(`${repo} is already the project ${same.name}.`));
      continue;
    }
    if (flags.name && taken.includes(flags.name))
      throw badUsage(`There is a project ${flags.name} already.`, "Give another --name.");
    const name = flags.name ?? nameFor(repo, [...taken, ...added]);
    const setupInherited = !flags.setup && (defaulted.includes("install") || defaulted.includes("setup"));
    const checksInherited = !flags.check && defaulted.includes("checks");
    const fixed = {
      setup: setupInherited ? inherited.setup : flags.setup,
      check: checksInherited ? inherited.checks : flags.check,
    };
    const { install, setup, checks } = await askCommands(dialog, name, proposed, fixed);
    text = withProject(text, name, {
      repo,
      ...common,
      ...(install && { install }),
      ...(!setupInherited && (!install || setup.length > 0) && { setup }),
      ...(!checksInherited && { checks }),
    });
    added.push(name);
  }

  if (added.length > 0) {
    parse(text);
    if (readFileSync(config.file, "utf8") !== original)
      throw badUsage(`${config.file} was changed meanwhile.`, "Run this again.");
    replaceFile(config.file, text);
    dialog.tell(ok(`Added ${added.join(", ")} to ${config.file}.`));
    const copied = Object.keys(shared);
    if (copied.length > 0) dialog.tell(ok(`Copied from the other projects: ${copied.join(", ")}.`));
    if (withheld.length > 0) {
      dialog.tell(skip(`Not copied: ${withheld.join(", ")}. Add what the new repository's code should have too.`));
    }
  }
  if (forgeConfig.webhookSecret) {
    const adminToken = flags.adminToken ?? readEnvironment(dirname(config.file), env).get("FORGE_ADMIN_TOKEN");
    const target = webhookTarget(config.server, forgeConfig.name);
    await addWebhooks(dialog, session, [...found], { target, secret: forgeConfig.webhookSecret, adminToken });
  }
  if (added.length === 0) return;
  dialog.say(
    `\nNext: run \`${commandLine("doctor", flags.config, env)}\`. A running Forgehand applies the change by itself.`,
  );
  for (const repo of found) dialog.say(`To start work in ${repo}, ${howToStart(session, repo)}`);
}
