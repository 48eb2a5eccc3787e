// A token that was revoked after a backup was taken must not come back with it.
import type pg from "pg";

type Revocation = { id: string; revokedAt: Date };

export async function readRevocations(client: pg.Client, tables: string[]): Promise<Revocation[]> {
  if (!tables.includes("OperatorToken")) return [];
  const sql = `SELECT id, "revokedAt" FROM "OperatorToken" WHERE "revokedAt" IS NOT NULL`;
  return (await client.query<Revocation>(sql)).rows;
}

export async function repeatRevocations(client: pg.Client, revocations: Revocation[]): Promise<void> {
  if (revocations.length === 0) return;
  await client.query(
    `UPDATE "OperatorToken" AS t SET "revokedAt" = r."revokedAt"
     FROM jsonb_to_recordset($1) AS r(id text, "revokedAt" timestamptz) WHERE t.id = r.id`,
    [JSON.stringify(revocations)],
  );
}
