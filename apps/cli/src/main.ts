#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { packageVersion } from "@forgehand/system/assets";
import { explain, isFault } from "@forgehand/shared/fault";
import { Argument, Command, CommanderError, Option } from "commander";
import {
  collect,
  parseCap,
  parseLast,
  parsePort,
  parseRun,
  parseSearch,
  parseSeconds,
  parseTokenName,
} from "./arguments.ts";
import { visible } from "./output/text.ts";
import { SERVICE_NAMES } from "./services.ts";

// The registries bring zod and yaml with them, and only two commands list the kinds among their options.
const listsKinds = process.argv.includes("init") || process.argv.includes("demo");
const agents = listsKinds ? (await import("@forgehand/agents/registry")).AGENT_KINDS : [];
const forges = listsKinds ? (await import("@forgehand/forges/registry")).FORGE_KINDS : [];
const namesOf = (kinds: readonly { name: string }[]) => kinds.map(({ name }) => name);
const agentClis = agents.filter(({ cli }) => cli);
const logins = agents.flatMap(({ cli }) => cli?.logins ?? []);
const withApps = forges.flatMap(({ app, title }) => (app ? title : []));

/** An action whose code is loaded only when its command is run. */
function lazy<Args extends unknown[]>(load: () => Promise<(...args: Args) => Promise<void>>) {
  return async (...args: Args) => {
    const action = await load();
    // Optimizing Prisma's WebAssembly takes seconds of CPU time and 60 MB, and its query plans are cached anyway.
    // The flags come after the load, since a change of any makes Node compile its own modules from source.
    setFlagsFromString("--no-wasm-tier-up");
    setFlagsFromString("--no-wasm-dynamic-tiering");
    return action(...args);
  };
}

const program = new Command("forgehand")
  .description("Turns issues into pull requests. A person approves the plan, and a person merges.")
  .version(packageVersion())
  .option("--config <file>", "the configuration file", "forgehand.yaml")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Run `forgehand --help` for the commands.")
  .hook("preAction", (root, command) => void command.setOptionValue("config", root.getOptionValue("config")))
  .exitOverride();

function withProjectOptions(command: Command): Command {
  return command
    .option(
      "--setup <command>",
      'run in each new checkout, in place of the proposed install; repeat it, or give "" for none',
      collect,
    )
    .option("--check <command>", "what work must pass, likewise", collect)
    .option("--admin-token <token>", "creates the webhook, and is not stored; better given as FORGE_ADMIN_TOKEN")
    .option("--no-input", "ask nothing, even on a terminal");
}

withProjectOptions(
  program
    .command("init")
    .description("write a configuration, trying each answer; on a terminal, it asks for what the flags leave out")
    .option("--url <url>", "the forge's address, with its sub-path if it has one")
    .addOption(new Option("--kind <kind>", "found from the address, unless it is given").choices(namesOf(forges)))
    .option("--ca-file <file>", "the certificate of a private CA")
    .option("--token <token>", "the bot's token; better given as FORGE_TOKEN")
    .option("--app-id <id>", `on ${withApps.join(" or ")}, the bot is this App, in place of an account with a token`)
    .option("--app-key-file <file>", "the App's private key, which is copied into .env; or give FORGE_APP_KEY")
    .option("--repo <owner/name>", "the repository, or its URL")
    .option("--operator <login>", "your own login")
    .addOption(new Option("--agent <kind>", `its key comes from ${logins.join(", ")}`).choices(namesOf(agents)))
    .option("--agent-command <word>", "the agent's program; repeat it for each argument", collect)
    .option("--no-sandbox", "run agents without bubblewrap, able to read all that you can")
    .option("--webhook <url>", "Forgehand's address as the forge reaches it; without it, Forgehand only polls")
    .option("--sign-in", "register the board's sign-in with the forge, asking for a token that may")
    .option("--no-sign-in", "do not register it, even if a token at hand may")
    .option("--host <address>", "where Forgehand listens")
    .option("--port <number>", "its port", parsePort)
    .option("--force", "replace an existing configuration, keeping a copy"),
).action(lazy(async () => (await import("./commands/setup.ts")).init));

withProjectOptions(
  program
    .command("project")
    .description("add repositories to the configuration")
    .command("add")
    .description("try each repository, and add it as a project")
    .argument("<repos...>", "owner/name, or the repository's URL")
    .option("--name <name>", "the project's name, in place of the repository's")
    .option("--base <branch>", "in place of the default branch")
    .option("--forge <name>", "needed when the projects so far differ in it, as are the next two")
    .option("--vm <name>", "an entry under vms")
    .option("--agent <name>", "an entry under agents"),
).action(lazy(async () => (await import("./commands/setup.ts")).addProject));

program
  .command("doctor")
  .description("try the forge, chats, VMs, agents and databases, and say how to mend what fails")
  .option("--skip-login", "do not try the agents' logins, which costs one short request each")
  .option("--skip-run", "do not run the projects' install, setup and checks on their base branches")
  .option("--webhook-wait <seconds>", "how long a test delivery may take", parseSeconds, 10)
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/doctor.ts")).doctor));

program
  .command("up")
  .description("migrate, then run every service in this process until SIGINT or SIGTERM")
  .action(lazy(async () => (await import("./commands/serve.ts")).up));

program
  .command("serve")
  .description("run the named services")
  .addArgument(new Argument("<names...>", "the services").choices(SERVICE_NAMES))
  .option("--port <number>", "the port for this process, in place of server.port", parsePort)
  .action(lazy(async () => (await import("./commands/serve.ts")).serve));

program
  .command("demo")
  .description("watch an issue become a merged pull request, on a throw-away local Gitea")
  .option("--auto", "play the operator up to the merge, then exit")
  .addOption(new Option("--agent <kind>", "a real coding agent in place of the script").choices(namesOf(agentClis)))
  .action(lazy(async () => (await import("./commands/demo.ts")).demo));

program
  .command("status")
  .description("show what waits for a person and what is under way, or one item")
  .argument("[item]", "project#issue, or the item's id")
  .option("--search <text>", "list the items whose title, text or number match", parseSearch)
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/status.ts")).status));

program
  .command("logs")
  .description("print the log of an item's latest run")
  .argument("<item>", "project#issue, or the item's id")
  .option("-f, --follow", "go on, through later runs too, until the item needs a person or ends")
  .option("--run <number>", "this run only", parseRun)
  .option("--json", "print each piece as a line of JSON")
  .action(lazy(async () => (await import("./commands/logs.ts")).logs));

program
  .command("history")
  .description("show what has happened to an item, and who said what")
  .argument("<item>", "project#issue, or the item's id")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/history.ts")).history));

program
  .command("usage")
  .description("add up agent runs, tokens and dollars")
  .option("--since <when>", "a day as YYYY-MM-DD, or a duration such as 7d or 12h (default: 30d)")
  .addOption(new Option("--by <what>", "what to add up by").choices(["project", "owner"]).default("project"))
  .option("--json", "print JSON, with a row for each day")
  .action(lazy(async () => (await import("./commands/usage.ts")).usage));

program
  .command("report")
  .description("show what became of the pull requests, how long they took and what they cost")
  .option("--since <when>", "a day as YYYY-MM-DD, or a duration such as 7d or 12h (default: 30d)")
  .addOption(new Option("--by <what>", "what to compare").choices(["project", "agent"]).default("project"))
  .option("--json", "print JSON, as /api/outcomes does")
  .action(lazy(async () => (await import("./commands/report.ts")).report));

program
  .command("eval")
  .description("try agents on the repository's own merged fixes, writing nothing to the forge")
  .argument("<project>", "a configured project")
  .option("--last <number>", "how many merged pull requests that closed an issue and changed tests", parseLast, 10)
  .option("--agent <names...>", "entries under agents (default: the project's own)")
  .option("--max-usd <dollars>", "stop once this command has spent so much, or none", parseCap, 10)
  .option("--fresh", "start over, forgetting the project's earlier results")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/eval.ts")).evaluate));

/** A command that speaks to a running Forgehand through its API. */
const clientCommand = (name: string) =>
  program
    .command(name)
    .option("--as <operator>", "with server.token: the operator in whose name it is recorded")
    .option("--url <url>", "Forgehand's address, in place of FORGEHAND_URL or server.publicUrl");

clientCommand("say")
  .description("say something to an item, such as `approve rev-1`, an answer or `status`")
  .argument("<item>", "project#issue, or the item's id")
  .argument("<text...>", "the words, or - for standard input")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/client.ts")).say));

clientCommand("new")
  .description("start work on a project, with an issue as its record")
  .argument("<project>", "a configured project")
  .argument("<text...>", "what to build, or - for standard input")
  .option("--all-gates", "also ask about the architecture, and before each milestone")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/client.ts")).newItem));

clientCommand("ask")
  .description("ask about a project's code, and wait for the answer")
  .argument("<where>", "a configured project, or project#issue to follow up there")
  .argument("<text...>", "the question, or - for standard input")
  .option("--no-wait", "print where the answer will be, and exit")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/client.ts")).ask));

clientCommand("requests")
  .description("list new work that waits for the forge or was refused, and retry or dismiss it")
  .addArgument(new Argument("[action]").choices(["retry", "dismiss"]))
  .argument("[id]", "the request's id")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/client.ts")).requests));

for (const [name, description] of [
  ["redeliver", "post an item's open ask again, under the same rev"],
  ["replay", "sync an item now, and retry what was set aside"],
] as const) {
  clientCommand(name)
    .description(description)
    .argument("<item>", "project#issue, or the item's id")
    .option("--json", "print JSON")
    .action(lazy(async () => (await import("./commands/client.ts")).nudge(name)));
}

clientCommand("mcp")
  .description("serve Forgehand's tools to an MCP client, on standard input and output")
  .option("--allow-approve", "let the client approve plans, start milestones, raise limits and declare a VM ready")
  .action(lazy(async () => (await import("./commands/client.ts")).mcp));

const vm = program.command("vm").description("list build VMs, block one, or declare it ready");

vm.command("list")
  .description("show each VM's runs, host key and block")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/vm.ts")).list));

vm.command("block")
  .description("let no run start on a VM")
  .argument("<name>", "a VM, or a project standing for its VM")
  .argument("<reason...>", "why, for the people who are kept waiting")
  .action(lazy(async () => (await import("./commands/vm.ts")).block));

vm.command("ready")
  .description("lift a VM's block, trust the host key that it has now, and set it up again")
  .argument("<name>", "a VM, or a project standing for its VM")
  .action(lazy(async () => (await import("./commands/vm.ts")).ready));

program
  .command("pause")
  .description("let no run start and no deadline pass")
  .argument("[project]", "one project; otherwise all")
  .action(lazy(async () => (await import("./commands/vm.ts")).setPause("pause")));

program
  .command("unpause")
  .description("end a project's pause; with no project, every pause, the agents' too")
  .argument("[project]", "one project; otherwise all")
  .action(lazy(async () => (await import("./commands/vm.ts")).setPause("unpause")));

const token = program.command("token").description("give operators their own tokens for the API, MCP and the board");

token
  .command("create")
  .description("make a token that acts as an operator, and print it once")
  .argument("<operator>", "a name under operators")
  .option("--name <text>", "what it is for, such as laptop", parseTokenName)
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/token.ts")).create));

token
  .command("list")
  .description("show each token's id and operator")
  .option("--all", "revoked ones too")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/token.ts")).list));

token
  .command("revoke")
  .description("end a token, and the logins made with it")
  .argument("<id>", "as `token list` shows it")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/token.ts")).revoke));

program
  .command("migrate")
  .description("bring the database up to date, and exit")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/database.ts")).migrate));

program
  .command("backup")
  .description("write the database to a file, while Forgehand runs or not")
  .argument("<file>", "where to write it")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/database.ts")).backup));

program
  .command("restore")
  .description("replace the database with a backup, keeping a copy of what it held")
  .argument("<file>", "a file that `backup` wrote")
  .option("--json", "print JSON")
  .action(lazy(async () => (await import("./commands/database.ts")).restore));

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  // An error may quote a forge, a VM or a file.
  console.error(visible(explain(error)));
  return isFault(error, "bad_config", "bad_usage") ? 2 : 1;
}

// `forgehand status | head` closes the pipe early, which is no error.
process.stdout.on("error", () => {});
const exitCode = await program.parseAsync().then(() => 0, report);
// Exit outright, once the output is written: after a shutdown that ran out of time, sockets may still be open.
process.stdout.write("", () => process.stderr.write("", () => process.exit(exitCode)));
