import type { AgentKind } from "../kind.ts";
import { commandSettings } from "../settings.ts";
import { directLogin } from "./direct-login.ts";

export const claude: AgentKind = {
  name: "claude",
  title: "Claude Code",
  settings: commandSettings("claude"),
  cli: {
    program: "claude",
    // Its install script puts the program in place, and npm 12 skips that unless it is named.
    installCommand: "npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code",
    logins: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
    loginFor: (secret) => (secret.startsWith("sk-ant-oat") ? "CLAUDE_CODE_OAUTH_TOKEN" : undefined),
    endpoint: "ANTHROPIC_BASE_URL",
    question: {
      message: "An API key, or that token",
      help: "Runs never use your own Claude Code login. For a subscription, `claude setup-token` prints a token.",
    },
    howToLogIn: "Set ANTHROPIC_API_KEY to an API key, or CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints.",
    // A refused key would otherwise be tried for a quarter of a minute.
    loginTrialEnv: { CLAUDE_CODE_MAX_RETRIES: "0" },
  },
  settingsPaths: ["**/{.claude,.mcp.json,CLAUDE.md,CLAUDE.local.md}"],
  guidanceFile: "CLAUDE.md",
  directLogin,
  loadAdapter: async () => (await import("./adapter.ts")).adapter,
};
