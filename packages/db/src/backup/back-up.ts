import { randomBytes } from "node:crypto";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type pg from "pg";
import { to as copyTo } from "pg-copy-streams";
import { packageVersion } from "@forgehand/system/assets";
import { Fault } from "@forgehand/shared/fault";
import { readHistory } from "../migrate.ts";
import { withClient } from "../session.ts";
import { listTables, quoted, readSequences, withColumns } from "./catalog.ts";
import { FORMAT, framesOf, type Manifest } from "./file.ts";

/**
 * The manifest lists the migrations. Leases, back-offs and replicas mean nothing once their moment has passed, and a login that
 * has been ended must not come back.
 */
const LEFT_OUT = ["_prisma_migrations", "Lease", "Backoff", "Replica", "Session"];

async function manifestOf(client: pg.Client): Promise<Manifest> {
  const migrations = (await readHistory(client)).map(({ name, checksum }) => ({ name, checksum }));
  if (migrations.length === 0) {
    throw new Fault("database_empty", "The database holds nothing to back up.", {
      remedy: "Check that --config and DATABASE_URL are those that Forgehand runs with.",
    });
  }
  const tables: Manifest["tables"] = [];
  for (const table of (await listTables(client)).filter(({ name }) => !LEFT_OUT.includes(name))) {
    const { rows } = await client.query<{ count: string }>(`SELECT count(*) FROM ${quoted(table.name)}`);
    tables.push({ ...table, rows: Number(rows[0]?.count) });
  }
  const [version, takenAt] = [packageVersion(), new Date().toISOString()];
  return { format: FORMAT, version, takenAt, migrations, tables, sequences: await readSequences(client) };
}

/** The client's transaction must see one moment of the database. The file appears only once it is whole. */
export async function writeBackup(client: pg.Client, file: string): Promise<Manifest> {
  const partial = `${file}.${randomBytes(4).toString("hex")}.partial`;
  const output = await open(partial, "wx", 0o600);
  try {
    await client.query("SET statement_timeout = 0; SET DateStyle = ISO; SET extra_float_digits = 3");
    const manifest = await manifestOf(client);
    const frames = framesOf(manifest, (table) => client.query(copyTo(`COPY ${withColumns(table)} TO STDOUT`)));
    await pipeline(frames, createGzip(), (compressed) => writeFile(output, compressed));
    await output.sync();
    await rename(partial, file);
    await syncFolder(dirname(file));
    return manifest;
  } finally {
    await output.close();
    await rm(partial, { force: true });
  }
}

/** Makes a new name outlast a power cut. Some file systems cannot, and the backup is whole all the same. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder).catch(() => null);
  await handle?.sync().catch(() => {});
  await handle?.close();
}

/** Writes the database as it is at one moment, while work goes on. */
export function backUp(databaseUrl: string, file: string): Promise<Manifest> {
  return withClient(databaseUrl, async (client) => {
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    return writeBackup(client, file);
  });
}
