export { defaultedKeys, type ProjectEntry, withProject, yamlValue } from "./add-project.ts";
export { sharedSettings } from "./shared-settings.ts";
export { filesOf, keysNeedingRestart, settingsOfRun, successorOf } from "./changes.ts";
export { type Config, operatorByLogin, type ServerConfig } from "./config.ts";
export { ensureDataDir } from "./data-dir.ts";
export { durationMs } from "./duration.ts";
export { readDotEnv, readEnvironment } from "./environment.ts";
export { hostedKind, toForgeUrl } from "./families.ts";
export type { AgentConfig, ChatConfig, ForgeApp, ForgeConfig, VmConfig } from "./families.ts";
export { defaulted, optional, required } from "./keys.ts";
export * from "./kind.ts";
export { loadConfig, parseConfig } from "./load-config.ts";
export { commandFrom, fileFrom } from "./paths.ts";
export { agentNameFor, agentNamesOf, type Limits, type ProjectConfig } from "./project.ts";
export { toRepo } from "./repo.ts";
export { serverToken } from "./server-token.ts";
export { MAX_CHANGE_BYTES, sizeText } from "./size.ts";
export { lastTick, nextTick } from "./ticks.ts";
export {
  commands,
  env,
  flag,
  host,
  matching,
  scalar,
  section,
  token,
  toWebUrl,
  webUrl,
  wholeNumber,
} from "./values.ts";
export * from "./verdict.ts";
export type { Prices } from "./prices.ts";
export { SEALED } from "./network.ts";
export { signInCallback } from "./sign-in.ts";
