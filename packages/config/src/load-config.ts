import { dirname, resolve } from "node:path";
import { Fault } from "@forgehand/shared/fault";
import { type Config, toConfig } from "./config.ts";
import { digestOf } from "./digest.ts";
import { readEnvironment } from "./environment.ts";
import type { Kinds } from "./kind.ts";
import { badConfig, isWithin, type Mistake } from "./mistakes.ts";
import { parseYaml } from "./parse-yaml.ts";
import { readText, whyUnreadable } from "./read-text.ts";
import { referenceMistakes } from "./references.ts";
import { settingsSchema } from "./schema.ts";
import { schemaMistakes } from "./schema-mistakes.ts";
import { collectSecrets } from "./secrets.ts";
import { substituteVariables } from "./variables.ts";

/** Reads and checks a configuration file, writing nothing. Throws one `bad_config` fault that lists the mistakes. */
export function loadConfig(file: string, env: NodeJS.ProcessEnv, kinds: Kinds): Config {
  const path = resolve(file);
  return parseConfig(path, readConfigFile(path), env, kinds);
}

/** The same for text that is yet to be saved at `path`, which is absolute. */
export function parseConfig(path: string, text: string, env: NodeJS.ProcessEnv, kinds: Kinds): Config {
  const source = parseYaml(path, text);
  const environment = readEnvironment(dirname(path), env);
  const substituted = substituteVariables(source.data, environment, kinds);
  const parsed = settingsSchema(dirname(path), kinds).safeParse(substituted.data);

  const refuse = (mistakes: Mistake[]) =>
    badConfig(
      path,
      mistakes.map((mistake) => ({ line: source.lineOf(mistake.path), text: substituted.conceal(mistake.text) })),
    );

  const causes = substituted.mistakes;
  if (!parsed.success) {
    const others = schemaMistakes(parsed.error, substituted.data).filter(
      (mistake) => !causes.some((cause) => isWithin(mistake.path, cause.path)),
    );
    throw refuse([...causes, ...others]);
  }
  if (causes.length > 0) throw refuse(causes);

  const broken = referenceMistakes(parsed.data, kinds);
  if (broken.length > 0) throw refuse(broken);
  const config = toConfig(path, parsed.data, substituted.data, kinds, environment);
  const digest = digestOf(substituted.data, config, parsed.data.caFile?.text);
  return { ...config, digest, secrets: collectSecrets(config, kinds, substituted.variables) };
}

function readConfigFile(path: string): string {
  try {
    return readText(path);
  } catch (error) {
    const remedy = "Run `forgehand init` to write one, or name another with --config.";
    throw new Fault("bad_config", `${path} ${whyUnreadable(error, remedy)}`);
  }
}
