import { randomBytes } from "node:crypto";
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { ok, readEnvironment } from "@forgehand/config";
import { explain, Fault } from "@forgehand/shared/fault";
import { parseConfig } from "../config.ts";
import { webhookTarget } from "../doctor/webhook.ts";
import { type AgentFlags, askAgent, missingForAgent, tryAgent } from "./agent-steps.ts";
import { askBot, type BotFlags, missingForBot } from "./bot-steps.ts";
import { badUsage, type Dialog } from "./dialog.ts";
import { openEnvFile } from "./env-file.ts";
import { type AddressFlags, askAddress, askOperator } from "./forge-steps.ts";
import { hideFromGit, isTracked } from "./git-ignore.ts";
import { commandLine, howToStart } from "./next-steps.ts";
import { askCommands, askRepository, type CommandFlags, nameFor } from "./project-steps.ts";
import { replaceFile } from "./save.ts";
import { registerSignIn, type SignInFlags } from "./sign-in-steps.ts";
import { type Answers, renderConfig } from "./template.ts";
import { addWebhooks, askServer, type ServerFlags } from "./webhook-steps.ts";

export type InitFlags = AddressFlags &
  AgentFlags &
  BotFlags &
  CommandFlags &
  ServerFlags &
  SignInFlags & {
    config: string;
    repo?: string;
    operator?: string;
    sandbox?: boolean;
    force?: boolean;
  };

function requireFlags(flags: InitFlags, environment: ReadonlyMap<string, string>): void {
  const missing = [
    !flags.url && "--url",
    ...missingForBot(flags, environment),
    !flags.repo && "--repo",
    !flags.operator && "--operator",
    ...missingForAgent(flags, environment),
  ].filter(Boolean);
  if (missing.length === 0) return;
  throw badUsage(
    `With no terminal to ask on, init needs: ${missing.join(", ")}.`,
    "Names in capitals come from the environment or .env. See `forgehand init --help`.",
  );
}

async function requireRoom(dialog: Dialog, file: string, force = false): Promise<void> {
  const question = `${file} exists. Replace it, and keep a copy?`;
  if (existsSync(file) && !force && !(await dialog.ask?.confirm(question, false))) {
    throw badUsage(
      `${file} exists already.`,
      "`forgehand project add` adds to it, and `forgehand init --force` replaces it.",
    );
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new Fault("cannot_write", `${file} cannot be written (${explain(error)}).`, {
      remedy: "Name another with --config.",
    });
  }
}

/** A configuration that was written by hand may hold secrets. */
function keepCopy(file: string): string {
  const isTaken = (name: string) => lstatSync(name, { throwIfNoEntry: false }) || isTracked(name);
  let copy = `${file}.bak`;
  for (let number = 2; isTaken(copy); number++) copy = `${file}.bak${number}`;
  hideFromGit(copy, `/${basename(file).replace(/[\\*?[]/g, "\\$&")}.bak*`);
  writeFileSync(copy, readFileSync(file), { flag: "wx", mode: 0o600, flush: true });
  return copy;
}

/** Nothing is written until every answer has been tried. */
export async function initialise(dialog: Dialog, flags: InitFlags, env: NodeJS.ProcessEnv): Promise<void> {
  const file = resolve(flags.config);
  const environment = readEnvironment(dirname(file), env);
  await requireRoom(dialog, file, flags.force);
  if (!dialog.ask) requireFlags(flags, environment);
  const secrets = openEnvFile(dirname(file), env);

  const address = await askAddress(dialog, flags);
  const session = await askBot(dialog, address, flags, environment);
  const { fullName: repo, proposed } = await askRepository(dialog, session, flags.repo);
  const name = nameFor(repo, []);
  const operator = await askOperator(dialog, session, repo, flags.operator);
  const commands = await askCommands(dialog, name, proposed, flags);
  const { variables, ...agent } = await askAgent(dialog, flags, environment);
  const agentEnv = Object.entries(variables).map(
    ([variable, value]) => [variable, secrets.keep(variable, value)] as const,
  );
  const { token, app, label } = session.config;
  const answers: Omit<Answers, "sandbox"> = {
    ...address,
    kind: address.kind.name,
    label,
    // A value in .env has one line.
    credentials: app
      ? { kind: "app", id: app.id, privateKey: secrets.keep("FORGE_APP_KEY", app.privateKey.replaceAll("\n", "\\n")) }
      : { kind: "token", token: secrets.keep("FORGE_TOKEN", token ?? "") },
    webhookSecret: null,
    oauth: null,
    server: {},
    operator,
    agent: { ...agent, env: Object.fromEntries(agentEnv) },
    project: { name, repo, ...commands },
  };
  const parse = (text: string) => parseConfig(file, text, { ...env, ...secrets.added });
  const sandbox = await tryAgent(dialog, flags.sandbox ?? true, (boxed) =>
    parse(renderConfig(file, { ...answers, sandbox: boxed })),
  );

  const server = await askServer(dialog, address, flags);
  const secret = server.publicUrl ? (environment.get("HOOK_SECRET") ?? randomBytes(32).toString("hex")) : null;
  const chosen = { ...answers, sandbox, server, webhookSecret: secret && secrets.keep("HOOK_SECRET", secret) };
  const config = parse(renderConfig(file, chosen));
  const adminToken = flags.adminToken ?? environment.get("FORGE_ADMIN_TOKEN");
  const client = await registerSignIn(dialog, session, config.server, { signIn: flags.signIn, adminToken });
  const oauth = client && {
    clientId: secrets.keep("OAUTH_ID", client.clientId),
    clientSecret: secrets.keep("OAUTH_SECRET", client.clientSecret),
  };
  const text = renderConfig(file, { ...chosen, oauth });
  secrets.save();
  if (existsSync(file)) dialog.tell(ok(`The old configuration is now ${keepCopy(file)}, which git ignores.`));
  replaceFile(file, text);
  dialog.tell(ok(`Wrote ${file}. Its secrets are in ${secrets.path}, which git ignores.`));

  if (secret) {
    await addWebhooks(dialog, session, [repo], { target: webhookTarget(config.server, "main"), secret, adminToken });
  }
  dialog.say(
    [
      "\nNext:",
      `  1. ${commandLine("doctor", flags.config, env)}   tries everything, the agent's login included`,
      `  2. ${commandLine("up", flags.config, env)}       runs Forgehand, on ${config.server.host}:${config.server.port}`,
      `  3. As ${operator}, ${howToStart(session, repo)}`,
      "  4. Read its plan there, and reply `approve`",
    ].join("\n"),
  );
}
