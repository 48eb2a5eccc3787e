// A process shows that it is there by holding an advisory lock on a connection of its own. Postgres frees the lock when
// that connection closes, which a killed process's does at once and a frozen one's does not.
import { randomInt } from "node:crypto";
import { setMaxListeners } from "node:events";
import pg from "pg";
import { Prisma } from "./generated/client.ts";

/** Any number that no other advisory lock uses. */
const PRESENCE_LOCK = 7_140_031;
const TIMEOUT_MS = 15_000;

const LIST = {
  name: "presence",
  text: `SELECT objid::int AS id FROM pg_locks
    WHERE locktype = 'advisory' AND classid = ${PRESENCE_LOCK} AND objsubid = 2 AND mode = 'ExclusiveLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`,
};

type Attendance = {
  id: number;
  /** Aborts when the connection closes. Other processes then take this one for dead, and the id never returns. */
  lost: AbortSignal;
  /** Closes the connection, for when Postgres has ended it and this side has not heard. */
  end(): Promise<void>;
};

export type Presence = {
  /** Connects at the first call, and again, under a new id, after the connection is lost. */
  current(): Promise<Attendance>;
  /** The ids of all that are present. It asks on the lock's own connection, which keeps that from idling out. */
  list(): Promise<number[]>;
};

/** SQL that is false only if the process with this id is certainly gone. So it is true for a null id. */
export const isPresent = (id: Prisma.Sql) =>
  Prisma.sql`coalesce(NOT pg_try_advisory_xact_lock_shared(${PRESENCE_LOCK}::int, ${id}), true)`;

async function attend(url: string): Promise<Attendance & { client: pg.Client }> {
  const client = new pg.Client({
    connectionString: url,
    keepAlive: true,
    connectionTimeoutMillis: TIMEOUT_MS,
    query_timeout: TIMEOUT_MS,
  });
  const lost = new AbortController();
  setMaxListeners(0, lost.signal);
  async function end(): Promise<void> {
    if (lost.signal.aborted) return;
    lost.abort();
    const ended = client.end();
    // The goodbye would wait for ever on a link that carries nothing.
    client.connection.stream.destroy();
    await ended;
  }
  client.on("error", () => void end());

  const id = randomInt(1, 2 ** 31);
  try {
    await client.connect();
    await client.query("SELECT pg_advisory_lock($1::int, $2::int)", [PRESENCE_LOCK, id]);
  } catch (error) {
    await end();
    throw error;
  }
  return { id, lost: lost.signal, end, client };
}

export function createPresence(url: string): Presence & { close(): Promise<void> } {
  let attending: ReturnType<typeof attend> | null = null;
  let isClosed = false;

  function current(): ReturnType<typeof attend> {
    if (isClosed) return Promise.reject(new Error("The database has been disconnected."));
    if (attending) return attending;
    const forget = () => void (attending = null);
    attending = attend(url);
    attending.then(({ lost }) => (lost.aborted ? forget() : lost.addEventListener("abort", forget)), forget);
    return attending;
  }

  return {
    current,
    async list() {
      const attendance = await current();
      try {
        return (await attendance.client.query<{ id: number }>(LIST)).rows.map(({ id }) => id);
      } catch (error) {
        await attendance.end();
        throw error;
      }
    },
    async close() {
      isClosed = true;
      await attending?.then((attendance) => attendance.end()).catch(() => {});
    },
  };
}
