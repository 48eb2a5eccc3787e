import { randomUUID } from "node:crypto";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import { Fault } from "@forgehand/shared/fault";
import { happened } from "../inbox.ts";
import { applyMigration, lockSchema, type Migration, readHistory, readMigrations } from "../migrate.ts";
import { address, withClient } from "../session.ts";
import { writeBackup } from "./back-up.ts";
import { advanceSequences, listTables, listTriggerFunctions, quoted, readSequences, withColumns } from "./catalog.ts";
import { fromNewerRelease, type Manifest, type OpenBackup, readBackup, unusable } from "./file.ts";
import { readRevocations, repeatRevocations } from "./revocations.ts";

const HISTORY_TABLE = "_prisma_migrations";
const TABLES_NAMED = 5;
const LOCK_TRIES = 50;
const LOCK_LOST = ["40P01", "55P03"];

function checkMigrations(file: string, { migrations, version }: Manifest, shipped: Migration[]): void {
  for (const [index, { name, checksum }] of migrations.entries()) {
    if (shipped[index]?.name !== name) throw fromNewerRelease(file, version);
    if (shipped[index].checksum !== checksum) throw unusable(file, `its migration ${name} is not this release's`);
  }
}

/** Reads a backup through, and throws unless this version can restore it. */
export function inspectBackup(file: string, migrationsFolder?: string): Promise<Manifest> {
  return readBackup(file, async (backup) => {
    checkMigrations(file, backup.manifest, readMigrations(migrationsFolder));
    for (const _table of backup.manifest.tables) for await (const _bytes of backup.nextTable());
    await backup.expectEnd();
    return backup.manifest;
  });
}

/** Throws if any table is another program's, since it would be dropped. */
async function requireOurs(client: pg.Client, tables: string[], shipped: Migration[]): Promise<void> {
  const history = await readHistory(client);
  const isOurs = history[0]?.checksum === shipped[0]?.checksum;
  // A newer release's tables cannot be told from a stranger's, and going back to a backup must stay possible.
  if (isOurs && history.length > shipped.length) return;
  const isKnown = (name: string) => name === HISTORY_TABLE || shipped.some(({ sql }) => sql.includes(quoted(name)));
  const foreign = tables.filter((name) => !isOurs || !isKnown(name));
  if (foreign.length === 0) return;
  const named = foreign.slice(0, TABLES_NAMED).join(", ");
  throw new Fault(
    "database_foreign",
    `The database at ${address(client)} has tables that are not Forgehand's: ${named}.`,
    {
      remedy: "Nothing was changed. Move them to another schema, or point DATABASE_URL at an empty database.",
    },
  );
}

/** Begins the transaction. Running services take their locks in every order, so this gives way to them and tries again. */
async function lockTables(client: pg.Client, tables: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await client.query(`BEGIN; SET LOCAL lock_timeout = '500ms'; LOCK TABLE ${tables}`);
      return;
    } catch (error) {
      if (!(error instanceof pg.DatabaseError && LOCK_LOST.includes(error.code ?? ""))) throw error;
      await client.query("ROLLBACK");
      if (tries < LOCK_TRIES) continue;
      throw new Fault("database_refused", "The database stayed too busy to be replaced.", {
        remedy: "Nothing was changed. Stop Forgehand, and restore again.",
      });
    }
  }
}

async function load(client: pg.Client, file: string, backup: OpenBackup): Promise<void> {
  const own = (await listTables(client)).map(({ name }) => name);
  for (const table of backup.manifest.tables) {
    // The backup's own migrations did not make it, so somebody kept it beside Forgehand's.
    if (!own.includes(table.name)) {
      for await (const _bytes of backup.nextTable());
      continue;
    }
    const copy = client.query(copyFrom(`COPY ${withColumns(table)} FROM STDIN`));
    await pipeline(backup.nextTable(), copy);
    if (copy.rowCount !== table.rows) throw unusable(file, `rows of ${table.name} are missing`);
  }
  await backup.expectEnd();
}

/** The forge may have moved on since the backup, and each item then looks before it builds. */
async function tellItems(client: pg.Client): Promise<void> {
  const { key, event } = happened(`restored/${randomUUID()}`, { type: "restored" });
  await client.query(
    `INSERT INTO "Event" ("itemId", key, type, payload) SELECT id, $1, $2, $3 FROM "Item" WHERE stage NOT IN ('done', 'abandoned')`,
    [key, event.type, event],
  );
}

type RestoreOptions = {
  /** Called if there is anything to replace, once nobody else can write. `save` writes it as a backup. */
  keepOld?: (save: (file: string) => Promise<Manifest>) => Promise<unknown>;
  migrationsFolder?: string;
};

/**
 * Replaces the database with a backup and migrates it, in one transaction. Services that are running wait meanwhile,
 * find their leases gone, and go on from the restored rows.
 */
export function restore(databaseUrl: string, file: string, options: RestoreOptions = {}): Promise<Manifest> {
  const shipped = readMigrations(options.migrationsFolder);
  return readBackup(file, (backup) =>
    withClient(databaseUrl, async (client) => {
      const { manifest } = backup;
      checkMigrations(file, manifest, shipped);
      await lockSchema(client);
      const names = (await listTables(client)).map(({ name }) => name);
      await requireOurs(client, names, shipped);
      const tables = names.map(quoted).join(", ");
      await (tables ? lockTables(client, tables) : client.query("BEGIN"));
      if (tables) await options.keepOld?.((copy) => writeBackup(client, copy));
      const sequences = await readSequences(client);
      const revocations = await readRevocations(client, names);
      const functions = (await listTriggerFunctions(client)).join(", ");
      if (tables) await client.query(`DROP TABLE ${tables}`);
      if (functions) await client.query(`DROP FUNCTION ${functions}`);

      for (const migration of shipped.slice(0, manifest.migrations.length)) await applyMigration(client, migration);
      await load(client, file, backup);
      await advanceSequences(client, manifest.sequences);
      for (const migration of shipped.slice(manifest.migrations.length)) await applyMigration(client, migration);
      // A fencing number must never be given out twice.
      await advanceSequences(client, sequences);
      await repeatRevocations(client, revocations);
      await tellItems(client);
      await client.query("ANALYZE; COMMIT");
      return manifest;
    }),
  );
}
