// Stops the publisher at each outward write, and at each commit that changes an effect. It needs no hook in the product.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** Names the publisher's connections, which alone are stopped. */
export const PUBLISHER_ENV = { PGAPPNAME: "publisher" };
const LOCK = "7001, 1";

// A deferred trigger runs inside COMMIT. Once it waits there, the commit's fate no longer depends on the client.
const TRIGGER = `
  CREATE FUNCTION wait_in_commit() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    PERFORM set_config('application_name', concat_ws(' ', 'waiting', NEW.type, CASE
      WHEN NEW."doneAt" IS DISTINCT FROM OLD."doneAt" THEN 'done'
      WHEN NEW."sentAt" IS DISTINCT FROM OLD."sentAt" THEN 'sent'
      ELSE 'prepared' END), true);
    PERFORM pg_advisory_xact_lock(${LOCK});
    RETURN NULL;
  END $$;
  CREATE CONSTRAINT TRIGGER wait_in_commit AFTER UPDATE ON "Effect" DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
  WHEN (current_setting('application_name') = 'publisher' AND OLD."doneAt" IS NULL) EXECUTE FUNCTION wait_in_commit()`;

const WAITING = `
  SELECT pid, application_name AS name FROM pg_stat_activity
  WHERE datname = current_database() AND wait_event = 'advisory' AND application_name LIKE 'waiting %'`;
const EFFECT_IN_HAND = `SELECT id, type FROM "Effect" WHERE queue = 'publisher' AND "doneAt" IS NULL ORDER BY id LIMIT 1`;

/**
 * Calls `atPoint({ kind, name, happen, prevent })` for each write and commit, one at a time, in a world with one item.
 * A write also has the id of its `effect`. It must call one of the two functions, and return "restarted" if it killed the publisher.
 * Returns the way to stop watching, which throws what `atPoint` threw.
 */
export async function watchPoints(world, atPoint) {
  const client = new pg.Client(world.env.DATABASE_URL);
  await client.connect();
  await client.query(`${TRIGGER}; SELECT pg_advisory_lock(${LOCK})`);
  const writes = [];
  let send = null;
  let isWatching = true;

  const endIntercept = world.proxy.intercept("anything", async (request) => {
    if (request.method === "GET" || request.path.endsWith("/git-upload-pack")) await request.pass();
    else writes.push(request);
  });

  async function writePoint(request) {
    const [effect] = (await client.query(EFFECT_IN_HAND)).rows;
    const path = request.path.replace(/^.*story-\w+(\.git)?/, "").replace(/\d+/g, "N");
    if (send) send.isOut = true;
    return {
      kind: "write",
      effect: effect?.id,
      name: `${effect?.type}: ${request.method} ${path}`,
      happen: () => request.pass(),
      prevent: () => request.drop(),
    };
  }

  function commitPoint({ pid, name }) {
    const [, type, change] = name.split(" ");
    // One column is stamped both before a request and after it.
    send = change === "sent" && !send?.isOut ? { isOut: false } : null;
    return {
      kind: "commit",
      name: `${type}: ${send ? "about to send" : change}`,
      // Locks are granted in turn, so this returns once the commit is through.
      happen: () => client.query(`SELECT pg_advisory_unlock(${LOCK}); SELECT pg_advisory_lock(${LOCK})`),
      prevent: () => client.query("SELECT pg_terminate_backend($1, 30000)", [pid]),
    };
  }

  async function watch() {
    while (isWatching) {
      const [commit] = (await client.query({ name: "waiting", text: WAITING })).rows;
      const point = commit ? commitPoint(commit) : writes.length > 0 && (await writePoint(writes.shift()));
      if (!point) await sleep(30);
      else if ((await atPoint(point)) === "restarted") send = null;
    }
  }

  const watching = watch().catch((error) => error);
  return async () => {
    isWatching = false;
    const error = await watching;
    endIntercept();
    await client.end();
    if (error) throw error;
  };
}
