import { idOf, SECRET } from "./bench.ts";

const HOUR_MS = 3_600_000;

/** Pull requests of the items 1 to 4 and 100, with times in hours from the start of the UTC day ten days ago. */
export async function seedOutcomes({ db, sql }) {
  await sql(`DELETE FROM "RunLog"; DELETE FROM "Run"`);
  const start = (Math.floor(Date.now() / (24 * HOUR_MS)) - 10) * 24 * HOUR_MS;
  const at = (hours) => new Date(start + hours * HOUR_MS);
  let serial = 0;

  function item(issue) {
    const itemId = idOf(issue);
    const event = (hours, payload) =>
      db.event.create({
        data: {
          itemId,
          key: `seed/${++serial}`,
          type: payload.type,
          createdAt: at(hours),
          handledAt: at(hours),
          payload: { ...payload, at: at(hours) },
        },
      });
    return {
      event,
      assigned: (hours) => event(hours, { type: "issue.assigned", operator: "lead" }),
      changed: (hours, number, state) => event(hours, { type: "pull.changed", number, state }),
      asked: (from, to) =>
        db.ask.create({
          data: {
            itemId,
            rev: ++serial,
            kind: "plan",
            text: "",
            state: "answered",
            openedAt: at(from),
            closedAt: at(to),
          },
        }),
      ran: (from, to, role, agent, usd, { outcome = { kind: "stopped" }, ...rest } = {}) =>
        db.run.create({
          data: {
            itemId,
            number: ++serial,
            vm: "local",
            role,
            agent,
            spec: {},
            state: "ended",
            usd,
            tokens: 10,
            queuedAt: at(from),
            endedAt: at(to),
            outcome: { outcome, usage: null },
            ...rest,
          },
        }),
      opened: (hours, number) => db.pullRequest.create({ data: { itemId, number, branch: "b", openedAt: at(hours) } }),
      merged: (hours, number, facts) => db.merge.create({ data: { itemId, number, mergedAt: at(hours), ...facts } }),
    };
  }
  const [first, dropped, reopened, theirs, small] = [1, 2, 3, 4, 100].map(item);
  const failed = {
    outcome: { kind: "failed", failure: { headline: `<b>No</b> ${SECRET}`, exitCode: 1, excerpt: "", endedAt: "" } },
  };
  const red = {
    outcome: {
      kind: "checked",
      checks: [
        { command: "lint", exitCode: 0, excerpt: "" },
        { command: "npm test", exitCode: 1, excerpt: "" },
      ],
    },
  };
  const ci = (number, base) => ({
    type: "pull.read",
    reading: { number, head: "a", base, failures: [{ name: "e2e" }] },
  });

  // Ten hours, of which two for the plan and five for the merge. Then a second milestone: twenty, of which nineteen.
  await first.assigned(0);
  await first.ran(0, 1, "plan", "planner", 1);
  await first.asked(1, 3);
  await first.ran(3, 4, "implement", "coder", 2);
  await first.opened(4, 201);
  await first.ran(4, 5, "review", "critic", 1);
  await first.merged(10, 201, { edited: false, revertedBy: "abc" });
  await first.ran(10, 11, "implement", "rival", 3);
  await first.opened(11, 202);
  await first.merged(30, 202, { edited: true });

  await dropped.ran(48, 49, "implement", "coder", 1, failed);
  await dropped.ran(49, 50, "implement", "coder", 1, failed);
  await dropped.ran(50, 51, "checks", null, 0, red);
  await dropped.ran(50, 51, "checks", null, 0, { ...red, spec: { isSideRun: true } });
  await dropped.opened(52, 203);
  await dropped.event(53, ci(203, "old"));
  await dropped.event(54, ci(203, "new"));
  await dropped.changed(80, 203, "closed");

  await reopened.ran(99, 100, "implement", "coder", 0);
  await reopened.opened(100, 204);
  await reopened.changed(101, 204, "closed");
  await reopened.changed(102, 204, "open");

  await theirs.opened(1, 4);
  await theirs.event(2, ci(4, "old"));
  await theirs.changed(3, 4, "closed");

  await small.assigned(150);
  await small.ran(150, 151, "implement", "local", 0, { unpriced: true });
  await small.opened(151, 205);
  await small.merged(152, 205, {});
  return { dayOf: (hours) => at(hours).toISOString().slice(0, 10) };
}
