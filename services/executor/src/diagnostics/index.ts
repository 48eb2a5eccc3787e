// For `init` and `doctor`: the executor's own ways to a repository and an agent, with no database and no item.
export { findAgent, tryLogin } from "./agent.ts";
export type { AgentTrial } from "./trial-run.ts";
