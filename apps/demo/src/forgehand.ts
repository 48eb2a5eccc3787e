import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { apiCalls } from "@forgehand/client";
import type { Config } from "@forgehand/config";
import { createLogger, type Logger } from "@forgehand/observability/log";
import type { DemoAgent } from "./agent.ts";
import type { Configuration } from "./configuration.ts";
import { ISSUE } from "./forge.ts";

const LOG_LINES_SHOWN = 25;

/** What the CLI, which alone wires services together, gives the demo. */
export type Wiring = {
  loadConfig: (file: string, env: NodeJS.ProcessEnv) => Config;
  start: (config: Config, log: Logger) => Promise<{ url: string; stop(): Promise<void> }>;
};
export type DemoForgehand = Awaited<ReturnType<typeof startForgehand>>;

/** Every service, in this process, watched through the HTTP API as any client would. */
export async function startForgehand({ file, serverToken }: Configuration, agent: DemoAgent, wiring: Wiring) {
  // Not the process's environment, whose DATABASE_URL or REDIS_URL may belong to a real deployment.
  const config = wiring.loadConfig(file, agent.env);
  const logFile = join(dirname(file), "forgehand.log");
  const log = createLogger({
    secrets: config.secrets,
    env: { FORGEHAND_LOG_FORMAT: "pretty", FORGEHAND_LOG_LEVEL: process.env.FORGEHAND_LOG_LEVEL },
    // Work that the shutdown cut short may still log once the folder is gone.
    stream: { write: (line) => existsSync(file) && appendFileSync(logFile, line) },
  });
  const running = await wiring.start(config, log);
  const call = apiCalls({ url: running.url, token: serverToken, caFile: null });

  return {
    ...running,
    logFile,
    logTail: () =>
      existsSync(logFile) ? readFileSync(logFile, "utf8").trimEnd().split("\n").slice(-LOG_LINES_SHOWN).join("\n") : "",
    item: async () => (await call("listItems")).items.find(({ issue }) => issue === ISSUE),
    /** Undefined until that issue or pull request has an item. */
    async detail(number: number) {
      const item = (await call("listItems")).items.find(({ issue }) => issue === number);
      return item && call("readItem", { id: item.id });
    },
    problems: async () => (await call("listProblems")).problems,
  };
}
