import type { AgentKind } from "../kind.ts";
import { commandSettings } from "../settings.ts";
import { directLogin } from "./login.ts";

export const codex: AgentKind = {
  name: "codex",
  title: "Codex",
  settings: commandSettings("codex"),
  cli: {
    program: "codex",
    installCommand: "npm install --global @openai/codex",
    logins: ["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"],
    endpoint: "OPENAI_BASE_URL",
    question: { message: "An API key", help: "Runs never use your own Codex login." },
    howToLogIn: "Set OPENAI_API_KEY to an API key, or CODEX_ACCESS_TOKEN to a ChatGPT plan's token.",
  },
  settingsPaths: ["**/{.codex,.agents,AGENTS.md,AGENTS.override.md}"],
  directLogin,
  loadAdapter: async () => (await import("./adapter.ts")).adapter,
};
