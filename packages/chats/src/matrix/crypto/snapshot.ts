import type { Database } from "./databases.ts";

type Rows = Database["tables"][number]["rows"];

/** All that a device remembers. It is stored data. */
export type Snapshot = {
  /** The library's own store. */
  databases: Database[];
  /** Goes up before anything is sent, here and then on the homeserver. A snapshot that is behind has been restored. */
  generation: number;
  /** Its keys have been published, and signed if they can be. */
  isPublished: boolean;
  /** Olm sessions from before a restore. They may have moved on since, so they may receive but never send. */
  retired: Rows;
  /** The event in which each recent ciphertext first came, by its digest. */
  seen: Map<string, string>;
};

const OLM_SESSIONS = "session";

export const emptySnapshot = (): Snapshot => ({
  databases: [],
  generation: 0,
  isPublished: false,
  retired: [],
  seen: new Map(),
});

function sessionTable(databases: Database[]) {
  const table = databases.flatMap(({ tables }) => tables).find(({ name }) => name === OLM_SESSIONS);
  if (!table) throw new Error("The encryption library's store has no table of Olm sessions.");
  return table;
}

export function retireSessions(snapshot: Snapshot): void {
  snapshot.retired.push(...sessionTable(snapshot.databases).rows.splice(0));
}

/** The databases to give to a machine that only receives. */
export function withRetired({ databases, retired }: Snapshot): Database[] {
  if (retired.length === 0) return databases;
  const all = structuredClone(databases);
  sessionTable(all).rows.push(...retired);
  return all;
}

/** Takes over what a machine has stored. Retired sessions stay apart. */
export function update(snapshot: Snapshot, databases: Database[]): void {
  const table = sessionTable(databases);
  const retired = new Map(snapshot.retired);
  for (const [key, value] of table.rows) if (retired.has(key)) retired.set(key, value);
  table.rows = table.rows.filter(([key]) => !retired.has(key));
  Object.assign(snapshot, { databases, retired: [...retired] });
}
