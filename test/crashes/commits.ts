// Holds one process's commits until the test lets each through or ends its session. It needs no hook in the product.
import { until } from "../support/until.ts";

/** Names the connections that are held. */
export const VICTIM_ENV = { PGAPPNAME: "victim" };

// For each table, SQL that names a change as "destination type change", or gives null to let it pass. The stamps around
// a request pass: a kill at one leaves what a kill at the request, or at the commit next to it, does.
const EFFECT = `CASE WHEN OLD."doneAt" IS NULL AND NEW."withdrawnAt" IS NULL AND TG_OP = 'UPDATE' THEN
  replace(NEW.queue, 'publisher', 'forge') || ' ' || NEW.type || CASE
    WHEN NEW."doneAt" IS NOT NULL THEN ' done'
    WHEN NEW.digest IS DISTINCT FROM OLD.digest THEN ' digest' END END`;

export const PUBLISHING = {
  Effect: EFFECT,
  Thread: `'chat thread.begin recorded'`,
  WorkRequest: `CASE WHEN NEW.digest IS DISTINCT FROM OLD.digest THEN 'forge issue.create digest' END`,
};

export const RUNNING = {
  Effect: EFFECT,
  RunProgress: `CASE WHEN TG_OP = 'INSERT' THEN 'vm run.launch prepared'
    WHEN (NEW.progress->>'messagesSent')::int > coalesce((OLD.progress->>'messagesSent')::int, 0)
      THEN 'vm run.message delivered' END`,
  ExecutorReport: `CASE WHEN NEW.payload->>'type' = 'started' THEN 'vm run.launch started'
    WHEN NEW.payload#>>'{end,outcome,kind}' = 'stopped' THEN 'vm run.end stopped'
    WHEN NEW.payload->>'type' = 'ended' THEN 'vm run.end ended'
    WHEN NEW.payload->>'type' = 'reimage' THEN 'vm vm.reimage ' || (NEW.payload#>>'{step,kind}') END`,
};

export const CHARGING = {
  Charge: `'gateway model.charge ' || CASE WHEN NEW."openUntil" IS NULL THEN 'closed' WHEN TG_OP = 'INSERT' THEN 'opened'
    WHEN (NEW.tokens, NEW.estimated) <> (OLD.tokens, OLD.estimated) THEN 'counted' END`,
};

const HOLD = `
  CREATE SCHEMA matrix;
  CREATE TABLE matrix.released (id xid8 PRIMARY KEY);
  CREATE FUNCTION matrix.hold(change text) RETURNS void STRICT LANGUAGE plpgsql AS $$
  BEGIN
    WHILE NOT EXISTS (SELECT FROM matrix.released WHERE id = pg_current_xact_id()) LOOP
      IF current_setting('application_name') = 'victim' THEN
        PERFORM set_config('application_name', concat_ws(' ', 'held', pg_current_xact_id(), change), true);
      END IF;
      PERFORM pg_sleep(0.05);
    END LOOP;
  END $$`;

// A deferred trigger runs inside COMMIT, when the process has nothing left to do but wait for the answer.
const triggerOn = ([table, change]) => `
  CREATE FUNCTION matrix."${table}"() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN PERFORM matrix.hold(${change}); RETURN NULL; END $$;
  CREATE CONSTRAINT TRIGGER hold AFTER INSERT OR UPDATE ON "${table}" DEFERRABLE INITIALLY DEFERRED FOR EACH ROW
  WHEN (current_setting('application_name') = 'victim') EXECUTE FUNCTION matrix."${table}"()`;

const SESSIONS = `pg_stat_get_activity(NULL) WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())`;
const HELD = `SELECT application_name AS name FROM ${SESSIONS} AND application_name LIKE 'held %' ORDER BY xact_start`;
const END_SESSIONS = `SELECT pg_terminate_backend(pid) FROM ${SESSIONS} AND application_name ~ '^(victim|held )'`;

export async function holdCommits(pool, tables) {
  await pool.query([HOLD, ...Object.entries(tables).map(triggerOn)].join(";"));
  const taken = new Set();

  async function ends(transaction, wanted) {
    const status = await until("the transaction to end", async () => {
      const [row] = (await pool.query("SELECT pg_xact_status($1) AS status", [transaction])).rows;
      return row.status !== "in progress" && row.status;
    });
    if (status !== wanted) throw new Error(`A transaction that should have been ${wanted} was ${status}.`);
  }

  function toPoint([, transaction, place, type, change]) {
    const pass = () => pool.query("INSERT INTO matrix.released VALUES ($1)", [transaction]);
    taken.add(transaction);
    return {
      place,
      type,
      what: `commit ${change}`,
      pass,
      happen: () => pass().then(() => ends(transaction, "committed")),
      isPrevented: () => ends(transaction, "aborted"),
    };
  }

  return {
    /** The commits that have come to be held since the last call. */
    async take() {
      const { rows } = await pool.query({ name: "held", text: HELD });
      return rows
        .map(({ name }) => name.split(" "))
        .filter(([, transaction]) => !taken.has(transaction))
        .map(toPoint);
    },
    /** For when the process is dead. A session that is held would not notice that. */
    dropAll: () => until("the dead process's sessions to end", async () => !(await pool.query(END_SESSIONS)).rowCount),
  };
}
