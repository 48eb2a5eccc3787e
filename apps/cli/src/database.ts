import { type Config, ensureDataDir } from "@forgehand/config";
import { connect, type Db, expectMigrated } from "@forgehand/db";
import { useEmbeddedPostgres } from "@forgehand/postgres";

export type Database = { url: string; release(): Promise<void> };

/** The database that DATABASE_URL names, or else the embedded one, started if need be. */
export async function openDatabase(config: Config, onNotice?: (message: string) => void): Promise<Database> {
  if (config.databaseUrl) return { url: config.databaseUrl, release: async () => {} };
  ensureDataDir(config);
  // An eval's database is made anew each time, so nothing in it has to outlast a power cut.
  return useEmbeddedPostgres(config.dataDir, { onNotice, settings: config.replay && { fsync: "off" } });
}

export async function withDatabase<T>(config: Config, use: (url: string) => Promise<T>): Promise<T> {
  const database = await openDatabase(config);
  return use(database.url).finally(() => database.release());
}

export async function withClient<T>(url: string, config: Config, use: (db: Db) => Promise<T>): Promise<T> {
  const db = connect(url, config.leaseMs);
  return use(db).finally(() => db.$disconnect());
}

/** For a short command. It leaves migrating to `up` and `migrate`, since an older version may be running. */
export function withStore<T>(config: Config, read: (db: Db) => Promise<T>): Promise<T> {
  return withDatabase(config, (url) => expectMigrated(url).then(() => withClient(url, config, read)));
}
