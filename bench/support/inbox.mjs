// Plays intake's part for a gate that runs by itself.
import assert from "node:assert/strict";
import { openQueues } from "../../packages/queue/src/index.ts";
import { now, times, waitFor } from "./timing.mjs";

export const noteText = (number) => `Please keep the wording of part ${number} as it is.`;

const STORE = `
  INSERT INTO "Event" ("itemId", key, type, payload)
  SELECT id, $2, $3::jsonb->>'type', $3::jsonb FROM unnest($1::text[]) AS id`;
// Only the round's own events, or the look that finds none would read the whole table while the clock runs.
const UNHANDLED = `
  SELECT 1 FROM "Event" WHERE id > $1 AND "handledAt" IS NULL AND "dueAt" IS NULL ORDER BY id DESC LIMIT 1`;

export async function openInbox(lab, { sql, urls }) {
  const queues = await openQueues(urls, { warn: console.error });
  lab.defer(() => queues.close());
  const queue = queues.all.find(({ name }) => name === "gate");
  const wakeUps = () => queue.getJobCountByTypes("waiting", "active");
  let notes = 0;

  const store = (ids, key, fact) => sql(STORE, ids, key, JSON.stringify({ ...fact, at: new Date().toISOString() }));
  const handled = (after = 0) => waitFor("the gate", async () => (await sql(UNHANDLED, after)).length === 0, 10);

  async function storeNote(ids) {
    const source = { channel: "issue", commentId: String(++notes) };
    await store(ids, `note/${notes}`, { type: "message", operator: "lead", text: noteText(notes), source, saw: null });
  }
  const wake = (ids) => ids.forEach((id) => queues.wake("gate", id, "demo#1: message"));

  /** `wake` tells nobody when it is done. */
  async function wakeUpsStored() {
    let last = -1;
    await waitFor("the wake-ups", async () => last === (last = await wakeUps()), 200);
  }

  return {
    /** Has the gate start this many items, each from an operator's assignment. */
    async startItems(count) {
      const { url } = lab.gitea;
      const items = await sql(
        `WITH r AS (
           INSERT INTO "Repository" (forge, "forgeUrl", "remoteId", "fullName", project, "configuredAs")
           VALUES ('main', $1, '1', 'operator/demo', 'demo', 'operator/demo') RETURNING id)
         INSERT INTO "Item" (id, "repositoryId", issue)
         SELECT gen_random_uuid(), r.id, n FROM r, generate_series(1, $2) AS n RETURNING id`,
        url,
        count,
      );
      const ids = items.map(({ id }) => id);
      const words = { title: "Add a greeting", body: "The project should say hello." };
      const brief = { number: 1, ...words, attachments: [], linked: [], unread: [] };
      const issue = { brief, url, open: true, base: "main", bot: "forgehand", blockers: [], obstacle: null };
      await store(ids, "snapshot/1", { type: "issue.read", issue });
      await store(ids, "forge/0", { type: "issue.assigned", login: "operator", operator: "lead", earlier: [] });
      wake(ids);
      await handled();
      return ids;
    },

    /** Stores notes and a wake-up for each while the queue is paused, then times the gate as it works them off. */
    async timeBacklog(ids, notesEach) {
      await waitFor("a quiet queue", async () => (await wakeUps()) === 0);
      await queue.pause();
      const [{ last }] = await sql(`SELECT max(id) AS last FROM "Event"`);
      for (let note = 0; note < notesEach; note++) {
        await storeNote(ids);
        wake(ids);
      }
      await wakeUpsStored();
      await sql("ANALYZE");
      const began = now();
      await queue.resume();
      await handled(last);
      const handledMs = now() - began;
      await waitFor("the last wake-up", async () => (await wakeUps()) === 0, 5);
      return { handledMs, drainedMs: now() - began };
    },

    /** Every item must hold every note once and in order, and have an acknowledgement of each on its way. */
    async check(ids) {
      const [{ items, effects }] = await sql(
        `SELECT (SELECT count(*)::int FROM "Item" WHERE id = ANY($1)
             AND (state->'feedback'->'given') || (state->'feedback'->'notes') = $2::jsonb) AS items,
           (SELECT count(*)::int FROM "Effect" WHERE "itemId" = ANY($1) AND type = 'message.acknowledge'
             AND key LIKE 'note/%') AS effects`,
        ids,
        JSON.stringify(times(notes, (index) => noteText(index + 1))),
      );
      assert.deepEqual({ items, effects }, { items: ids.length, effects: ids.length * notes });
    },
  };
}
