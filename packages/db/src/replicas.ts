// Each process says which configuration it runs with. The problems of the configuration follow from those rows.
import { createHash } from "node:crypto";
import type { Logger } from "@forgehand/observability/log";
import type { Db, Tx } from "./connect.ts";
import { storable } from "./json.ts";
import { raiseProblem } from "./problems.ts";

/** Any number that no other advisory lock uses. */
const REPLICA_LOCK = 7_140_026;
const PROBLEM = "config/";
export const REPLICA_BEAT_MS = 3_000;
const LIFETIME_MS = 5 * REPLICA_BEAT_MS;
/** Replicas see a saved file at slightly different moments. */
const GRACE_MS = 5_000;

export type ReplicaReport = { name: string; digest: string; troubles: string[] };
type Row = ReplicaReport & { since: Date; seenAt: Date };

/** Only a process that was seen well after the latest change counts, so one that has died disagrees with nobody. */
function disagreement(rows: Row[]): string | null {
  const changedAt = Math.max(...rows.map(({ since }) => since.getTime()));
  const settled = rows.filter(({ seenAt }) => seenAt.getTime() >= changedAt + GRACE_MS);
  const digests = [...new Set(settled.map(({ digest }) => digest))];
  if (digests.length < 2) return null;
  const sides = digests.map((digest) => {
    const names = settled.flatMap((row) => (row.digest === digest ? row.name : []));
    return `version ${digest.slice(0, 8)} in ${names.join(", ")}`;
  });
  return `The replicas disagree about the configuration. Give each the same file, variables and key files. They have ${sides.join("; ")}.`;
}

async function showProblems(tx: Tx, log: Logger): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM "Replica" WHERE "seenAt" < now() - ${LIFETIME_MS}::float8 * interval '1 millisecond'`;
  const rows = await tx.replica.findMany({ orderBy: { name: "asc" } });
  const keyOf = (message: string) => PROBLEM + createHash("sha256").update(message).digest("hex").slice(0, 16);
  const wanted = new Map(rows.flatMap(({ troubles }) => troubles).map((message) => [keyOf(message), message]));
  const split = disagreement(rows);
  if (split) wanted.set(`${PROBLEM}replicas`, split);
  await tx.problem.deleteMany({ where: { key: { startsWith: PROBLEM, notIn: [...wanted.keys()] } } });
  for (const [key, message] of wanted) await raiseProblem(tx, log, key, message);
}

function change(db: Db, log: Logger, write: (tx: Tx) => Promise<unknown>): Promise<void> {
  return db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${REPLICA_LOCK}::int, 0)`;
    await write(tx);
    await showProblems(tx, log);
  });
}

export function reportReplica(db: Db, log: Logger, { name, digest, troubles }: ReplicaReport): Promise<void> {
  const write = (tx: Tx) => tx.$executeRaw`
    INSERT INTO "Replica" AS r (name, digest, troubles, since, "seenAt")
    VALUES (${name}, ${digest}, ${troubles.map((text) => storable(text))}::text[], now(), now())
    ON CONFLICT (name) DO UPDATE SET digest = EXCLUDED.digest, troubles = EXCLUDED.troubles, "seenAt" = now(),
      since = CASE WHEN r.digest = EXCLUDED.digest THEN r.since ELSE now() END`;
  return change(db, log, write);
}

export function withdrawReplica(db: Db, log: Logger, name: string): Promise<void> {
  return change(db, log, (tx) => tx.replica.deleteMany({ where: { name } }));
}
