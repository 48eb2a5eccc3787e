import { isatty } from "node:tty";
import pino, { type Logger } from "pino";
import { explain, Fault, isFault } from "@forgehand/shared/fault";
import { createRedactor } from "@forgehand/shared/text";
import { cleanEntry, type Entry } from "./entry.ts";
import { createPrettyFormat } from "./pretty-format.ts";

export type LoggerOptions = {
  /** A function is asked for each line, and must give the same list until the secrets change. */
  secrets: string[] | (() => string[]);
  env: NodeJS.ProcessEnv;
  /** Standard error when left out. */
  stream?: { write(line: string): unknown; isTTY?: boolean };
};

const LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];

/** Writes synchronously, so that the last lines before an exit or a crash are not lost. */
export function createLogger({ secrets, env, stream }: LoggerOptions): Logger {
  const onTerminal = stream ? stream.isTTY === true : isatty(2);
  const level = choice(env, "FORGEHAND_LOG_LEVEL", LEVELS) ?? "info";
  const formatName = choice(env, "FORGEHAND_LOG_FORMAT", ["json", "pretty"]) ?? (onTerminal ? "pretty" : "json");
  const redact = typeof secrets === "function" ? followingRedactor(secrets) : createRedactor(secrets);
  const format =
    formatName === "pretty"
      ? createPrettyFormat(redact, onTerminal && !env.NO_COLOR && env.TERM !== "dumb")
      : (entry: Entry) => `${JSON.stringify(entry)}\n`;
  const destination = stream ?? pino.destination({ dest: 2, sync: true });

  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: serializeError },
    },
    // Masking the parsed line reaches every field and binding, and cannot break the JSON.
    { write: (line) => void destination.write(format(cleanEntry(JSON.parse(line) as Entry, redact))) },
  );
}

function followingRedactor(secrets: () => string[]): (text: string) => string {
  let known = secrets();
  let redact = createRedactor(known);
  return (text) => {
    if (known !== secrets()) [known, redact] = [secrets(), createRedactor(secrets())];
    return redact(text);
  };
}

function choice(env: NodeJS.ProcessEnv, name: string, choices: string[]): string | null {
  const value = env[name]?.trim().toLowerCase();
  if (!value) return null;
  if (choices.includes(value)) return value;
  throw new Fault("bad_config", `${name} has an unknown value.`, { remedy: `Use one of ${choices.join(", ")}.` });
}

function serializeError(error: unknown): unknown {
  if (!isFault(error)) return error instanceof Error ? pino.stdSerializers.err(error) : error;
  return {
    code: error.code,
    message: error.message,
    remedy: error.remedy ?? undefined,
    cause: error.cause === undefined ? undefined : explain(error.cause),
  };
}
