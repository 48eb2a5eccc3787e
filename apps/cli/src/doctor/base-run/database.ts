import type { Config } from "@forgehand/config";
import { withClient } from "../../database.ts";
import { within } from "../finding.ts";

/** A null `url` stands for an embedded Postgres. */
type Scratch = { url: string | null; drop(): Promise<void> };

const EMBEDDED: Scratch = { url: null, drop: async () => {} };

/** An empty database on the server of DATABASE_URL, if that allows one. Such an installation may have no Postgres to embed. */
export async function scratchDatabase(config: Config, name: string): Promise<Scratch> {
  const { databaseUrl } = config;
  if (!databaseUrl) return EMBEDDED;
  const execute = (sql: string) => within(withClient(databaseUrl, config, (db) => db.$executeRawUnsafe(sql)));
  // One that is left is dropped the next time.
  async function drop(): Promise<void> {
    await execute(`DROP DATABASE IF EXISTS "${name}" WITH (FORCE)`).catch(() => {});
  }
  try {
    await drop();
    await execute(`CREATE DATABASE "${name}" ENCODING 'UTF8' TEMPLATE template0`);
    const url = Object.assign(new URL(databaseUrl), { pathname: `/${name}` }).href;
    // A pooler may lead every name to the real database.
    const [reached] = await within(
      withClient(url, config, (db) => db.$queryRaw<{ name: string }[]>`SELECT current_database()::text AS name`),
    );
    if (reached?.name === name) return { url, drop };
  } catch {
    // The role may not create databases, or may not connect to another.
  }
  await drop();
  return EMBEDDED;
}
