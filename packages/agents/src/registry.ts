import { kindOf } from "@forgehand/config";
import { acp } from "./acp/descriptor.ts";
import { claude } from "./claude/descriptor.ts";
import { codex } from "./codex/descriptor.ts";
import { command } from "./command/descriptor.ts";
import type { AgentKind } from "./kind.ts";

export type * from "./kind.ts";

export const AGENT_KINDS: readonly AgentKind[] = [claude, codex, acp, command];

/** The kinds whose program is published, so that Forgehand knows how to install it and log it in. */
export const AGENT_CLI_NAMES = AGENT_KINDS.filter(({ cli }) => cli).map(({ name }) => name);

/** The files from which a coding agent takes instructions or settings, whether or not Forgehand can run that agent. */
export const AGENT_SETTINGS_PATHS = [
  ...AGENT_KINDS.flatMap(({ settingsPaths }) => settingsPaths),
  "**/{.cursor,.gemini,.cursorrules,.windsurfrules,GEMINI.md}",
  ".github/{copilot-instructions.md,instructions}",
];

export const agentKind = (kind: string) => kindOf(AGENT_KINDS, { kind });
