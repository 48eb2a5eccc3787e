import { unescape } from "node:querystring";
import { isLocalHost, isStockPassword, isStockWord, isWordPassword, MIN_SECRET_LENGTH } from "@forgehand/shared/text";
import { kindOf, type Kinds } from "./kind.ts";
import { storedServerToken } from "./server-token.ts";
import type { Config } from "./config.ts";

// Ends of words only, which leaves out GIT_AUTHOR_NAME and KEYBOARD and keeps PGPASSWORD.
const SECRET_NAME =
  /(KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|_PWD|AUTH(ORIZATION)?|CREDENTIAL|COOKIE|HEADER|(^|_)PAT)S?(?![A-Z])/i;
/** AUTH_PROVIDER and KEY_FILE tell of a secret, and hold none. */
const SETTING_NAME = /_(FILE|PATH|DIR|DOMAIN|MODE|TYPE|PROVIDER|METHOD|PREFIX|NAME|USERNAME)$/i;
const WORDS_OR_PATH = /^[A-Za-z./~_:-]+$/;
const ACCOUNT_NAME = /(USER(NAME)?|_DB|DB_NAME|DATABASE)$/i;
const PLAIN_NAME = /^[\w.-]+$/;
/** The variables of databases, and of the other servers that tests start. */
const TEST_SERVER_NAME =
  /(?:^|_)(?:PG_|PGPASSWORD|PGHOST|POSTG|MYSQL|MARIA|MONGO|MSSQL|SQL|SA_|ORACLE|REDIS|VALKEY|RABBIT|MINIO|ELASTIC|OPENSEARCH|CASSANDRA|CLICKHOUSE|COUCH|NEO4J|KEYCLOAK|DB_|DATABASE|TEST_)/i;
const HOST_NAME = /(?:HOST|HOSTNAME|HOSTADDR|SERVER)$/i;
const BARE_ADDRESS = /^https?:\/\/[\w.-]+(?::\d+)?\/?$/;

type Variable = [name: string, value: string];

export function isMaskable(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH;
}

/** `substituted` are the variables that the file uses anywhere, such as in a command that a failure would quote. */
export function collectSecrets(
  config: Omit<Config, "secrets" | "digest">,
  kinds: Kinds,
  substituted: Variable[],
): string[] {
  const environments = [...config.agents.values(), ...config.projects.values()].map(({ env }) => Object.entries(env));
  const given = environments.flat();
  const names = [
    "forgehand",
    ...[...config.projects.values()].flatMap(({ name, repo }) => [name, ...repo.split("/")]),
    ...given.flatMap(([name, value]) =>
      ACCOUNT_NAME.test(name) && !SECRET_NAME.test(name) && PLAIN_NAME.test(value) ? value : [],
    ),
  ];
  // What was kept out of the file, or opens another machine, is meant as a secret however weak it is. Only a single
  // common word is not, since masking that would garble every text and give the password away.
  const meant = [
    ...[config.databaseUrl, config.redisUrl].flatMap((url) => passwordsIn(url ?? "")),
    ...substituted.flatMap(secretsIn),
    ...given.flatMap(secretsIn).filter((secret) => substituted.some(([, value]) => isMadeOf(secret, value.trim()))),
    ...environments
      .filter(namesRemoteServer)
      .flatMap((env) =>
        env.filter(([name]) => TEST_SERVER_NAME.test(name) && SECRET_NAME.test(name)).flatMap(secretsIn),
      ),
    ...given.flatMap(([, value]) => (isLocalHost(hostOf(value)) ? [] : passwordsIn(value))),
  ];
  const candidates = [
    config.server.token ?? storedServerToken(config.dataDir),
    ...[...config.forges.values()].flatMap((forge) => [
      forge.token,
      forge.webhookSecret,
      forge.oauth?.clientSecret ?? null,
      forge.app?.privateKey ?? null,
    ]),
    ...[...config.projects.values()].map(({ commits }) => commits.signingKeyFile?.text.trim() ?? null),
    ...ownSecrets(kinds.forges, config.forges),
    ...ownSecrets(kinds.chats, config.chats),
    ...ownSecrets(kinds.agents, config.agents),
    ...ownSecrets(kinds.vms, config.vms),
    ...meant.filter((value) => !isStockWord(value, names)),
    ...given.flatMap((variable) => {
      const isNoSecret = isForTestServer(variable) ? isWordPassword : isStockPassword;
      return secretsIn(variable).filter((value) => !isNoSecret(value, [...names, ...localUserOf(variable[1])]));
    }),
  ];
  return [...new Set(candidates.filter((value) => value !== null).filter(isMaskable))];
}

function ownSecrets<Entry extends { kind: string }>(
  registry: readonly { name: string; secrets?(entry: Entry): string[] }[],
  entries: ReadonlyMap<string, Entry>,
): string[] {
  return [...entries.values()].flatMap((entry) => kindOf(registry, entry).secrets?.(entry) ?? []);
}

function secretsIn([name, value]: Variable): string[] {
  const isSetting = (SETTING_NAME.test(name) && WORDS_OR_PATH.test(value)) || BARE_ADDRESS.test(value);
  return [...(SECRET_NAME.test(name) && !isSetting ? [value.trim()] : []), ...passwordsIn(value)];
}

function isMadeOf(secret: string, part: string): boolean {
  return secret === part || (isMaskable(part) && secret.includes(part));
}

function isForTestServer([name, value]: Variable): boolean {
  if (passwordsIn(value).length > 0) return !/^https?:/i.test(value) && isLocalHost(hostOf(value));
  return TEST_SERVER_NAME.test(name) && /PASS|PWD/i.test(name);
}

/** As `PGHOST: db.example.org` does. A path is a socket's. */
function namesRemoteServer(env: Variable[]): boolean {
  return env.some(
    ([name, value]) => TEST_SERVER_NAME.test(name) && HOST_NAME.test(name) && !isLocalHost(hostOf(`tcp://${value}`)),
  );
}

function hostOf(url: string): string {
  return /^[\w+:]+\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:?]*)/.exec(url)?.[1] ?? "";
}

function localUserOf(url: string): string[] {
  return isLocalHost(hostOf(url)) ? (/^[\w+]+:\/\/([^:/]+):/.exec(url)?.slice(1) ?? []) : [];
}

// Not `new URL`, which refuses forms that the drivers take, such as a socket URL with no host.
function passwordsIn(url: string): string[] {
  const found = [/^[\w+]+:\/\/[^:/]*:([^/]+)@/.exec(url)?.[1], /[?&]password=([^&]+)/.exec(url)?.[1]];
  return found.flatMap((password) => (password ? [password, unescape(password)] : []));
}
