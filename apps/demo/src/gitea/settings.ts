import { join } from "node:path";
import { hooksFolder } from "./hooks.ts";

/** Entries of app.ini, as `{ section: { KEY: value } }`. */
export type GiteaSettings = Record<string, Record<string, string | number | boolean>>;

export function appIni(home: string, port: number, extra: GiteaSettings): string {
  const defaults = defaultSettings(home, port);
  return Object.keys({ ...defaults, ...extra })
    .flatMap((section) => [
      `[${section}]`,
      // Gitea takes everything between triple quotes as it stands, # and ; included.
      ...Object.entries({ ...defaults[section], ...extra[section] }).map(([key, value]) => `${key} = """${value}"""`),
      "",
    ])
    .join("\n");
}

function defaultSettings(home: string, port: number): GiteaSettings {
  return {
    server: {
      HTTP_ADDR: "127.0.0.1",
      HTTP_PORT: port,
      DOMAIN: "127.0.0.1",
      ROOT_URL: `http://127.0.0.1:${port}/`,
      APP_DATA_PATH: join(home, "data"),
      DISABLE_SSH: true,
      LFS_START_SERVER: true,
      OFFLINE_MODE: true,
      GRACEFUL_HAMMER_TIME: "0s",
    },
    database: {
      DB_TYPE: "sqlite3",
      PATH: join(home, "gitea.db"),
      SQLITE_JOURNAL_MODE: "WAL",
      SQLITE_TIMEOUT: 30_000,
      // Each new connection reads the whole schema, and by default only two are kept.
      MAX_IDLE_CONNS: 32,
    },
    // Nothing here outlasts the server, so git need neither wait for the disk nor tidy up.
    "git.config": {
      "core.hooksPath": hooksFolder(home),
      "core.fsync": "none",
      "receive.autogc": false,
      "maintenance.auto": false,
    },
    // The cheapest real hash: the passwords are random, and last only as long as the server.
    security: { INSTALL_LOCK: true, PASSWORD_HASH_ALGO: "pbkdf2$1$50", ALLOWED_HOST_LIST: "loopback" },
    // Making the default RSA signing key takes seconds.
    oauth2: { JWT_SIGNING_ALGORITHM: "HS256" },
    service: { DISABLE_REGISTRATION: true, NO_REPLY_ADDRESS: "noreply.example.invalid" },
    // Gitea reads this key from [security] since 1.27, and only from here before.
    webhook: { ALLOWED_HOST_LIST: "loopback" },
    // The default queue polls, which holds each webhook and mergeability check back by up to two seconds.
    queue: { TYPE: "channel", LENGTH: 1_000 },
    indexer: { ISSUE_INDEXER_TYPE: "db", REPO_INDEXER_ENABLED: false },
    cron: { ENABLED: false },
    "cron.update_checker": { ENABLED: false },
    picture: { DISABLE_GRAVATAR: true, ENABLE_FEDERATED_AVATAR: false },
    actions: { ENABLED: false },
    packages: { ENABLED: false },
    mirror: { ENABLED: false },
    log: { MODE: "console", LEVEL: "Warn" },
  };
}
