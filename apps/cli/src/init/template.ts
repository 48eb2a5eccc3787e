import { dirname, isAbsolute, relative } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { yamlValue } from "@forgehand/config";
import type { Commands } from "./propose.ts";
import type { ServerChoice } from "./webhook-steps.ts";

/** Secrets are the `${NAME}`s that stand for them. */
export type Answers = {
  kind: string;
  url: string;
  caFile: string | null;
  credentials: { kind: "token"; token: string } | { kind: "app"; id: string; privateKey: string };
  label: string;
  webhookSecret: string | null;
  oauth: { clientId: string; clientSecret: string } | null;
  server: ServerChoice;
  operator: string;
  agent: { kind: string; command: string[]; env: Record<string, string> };
  sandbox: boolean;
  project: Commands & { name: string; repo: string };
};

/** A path within the folder moves with it. */
function seenFrom(file: string, path: string): string {
  const near = relative(dirname(file), path);
  return near.startsWith("..") || isAbsolute(near) ? path : `./${near}`;
}

export function renderConfig(file: string, answers: Answers): string {
  const { caFile, credentials, webhookSecret, oauth, server, operator, agent, project } = answers;
  const serverLines = Object.entries(server).flatMap(([key, value]) =>
    value === undefined ? [] : `  ${key}: ${typeof value === "number" ? value : yamlValue(value)}`,
  );
  const variables = Object.entries(agent.env).map(([name, reference]) => `      ${name}: ${reference}`);
  const lines = [
    `# yaml-language-server: $schema=${seenFrom(file, assetPath("forgehand.schema.json"))}`,
    "# Secrets are in the .env beside this file. A saved change applies by itself, and `forgehand doctor` tries it.",
    "",
    caFile ? [`caFile: ${yamlValue(seenFrom(file, caFile))}`, ""] : [],
    serverLines.length > 0 ? ["server:", ...serverLines, ""] : [],
    "forges:",
    "  main:",
    `    kind: ${answers.kind}`,
    `    url: ${yamlValue(answers.url)}`,
    credentials.kind === "token"
      ? `    token: ${credentials.token}`
      : ["    app:", `      id: ${yamlValue(credentials.id)}`, `      privateKey: ${credentials.privateKey}`],
    `    label: ${yamlValue(answers.label)} # an operator starts work by putting this on an issue`,
    webhookSecret ? `    webhookSecret: ${webhookSecret}` : [],
    oauth
      ? [
          "    oauth: # operators sign in to the board with the forge",
          `      clientId: ${oauth.clientId}`,
          `      clientSecret: ${oauth.clientSecret}`,
        ]
      : [],
    "",
    "# Only these people can start, steer or approve work.",
    "operators:",
    `  ${yamlValue(operator)}: { main: ${yamlValue(operator)} }`,
    "",
    "agents:",
    "  coder:",
    `    kind: ${agent.kind}`,
    agent.command.length > 0 ? `    command: ${yamlValue(agent.command)}` : [],
    variables.length > 0 ? ["    env: # all that it gets of the environment", ...variables] : [],
    "",
    "vms:",
    `  local: { kind: local, slots: 2, sandbox: ${answers.sandbox} } # slots: runs at once`,
    "",
    "# `forgehand project add OWNER/REPO` adds another.",
    "projects:",
    `  ${yamlValue(project.name)}:`,
    `    repo: ${yamlValue(project.repo)}`,
    "    forge: main",
    "    vm: local",
    "    agent: coder",
    project.install
      ? [
          "    install: # run once for each state of its inputs; every run gets a copy of the result",
          `      run: ${yamlValue(project.install.run)}`,
          `      inputs: ${yamlValue(project.install.inputs)}`,
        ]
      : [],
    project.install && project.setup.length === 0
      ? []
      : `    setup: ${yamlValue(project.setup)} # run in each new checkout`,
    `    checks: ${yamlValue(project.checks)} # all must exit 0`,
    "    # reviewer: coder # has an agent review each pull request before you do",
  ];
  return `${lines.flat().join("\n")}\n`;
}
