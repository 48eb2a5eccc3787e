import { openInbox } from "../support/inbox.mjs";
import { BACKENDS, install } from "../support/installation.mjs";
import { amount, compared, table } from "../support/report.mjs";
import { openPgBoss, timeBareBullMq } from "../support/rivals.mjs";
import { median } from "../support/timing.mjs";

const ITEMS = Number(process.env.BENCH_ITEMS ?? 1_000);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const NOTES_EACH = 3;
/** pg-boss is timed with each, and its best is the baseline. */
const BATCH_SIZES = [1, 50, 250];
const SINGLE_JOBS_TIMED = ITEMS / 4;

export async function gate(lab) {
  const gates = [];
  for (const backend of BACKENDS) {
    const forgehand = await install(lab, backend);
    await forgehand.start("serve", "gate");
    const inbox = await openInbox(lab, forgehand);
    gates.push({ ...forgehand, inbox, ids: await inbox.startItems(ITEMS) });
  }
  const boss = await openPgBoss(lab, await gates[0].sql(`SELECT id, state FROM "Item"`));

  const rates = new Map();
  const note = (name, rate) => rates.set(name, [...(rates.get(name) ?? []), rate]);
  const bossName = (size) => `pg-boss, ${size} ${size === 1 ? "job" : "jobs"} a transaction`;
  // One more round comes first, in which Node compiles the code of both sides. It is shown, and does not count.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { backend, urls, inbox, ids } of gates) {
      const { handledMs, drainedMs } = await inbox.timeBacklog(ids, NOTES_EACH);
      note(`Gate on ${backend}`, (ITEMS * NOTES_EACH * 1_000) / drainedMs);
      note(`Gate on ${backend}, up to the last event's commit`, (ITEMS * NOTES_EACH * 1_000) / handledMs);
      note(`Bare BullMQ on ${backend}, empty jobs`, await timeBareBullMq(urls, ITEMS));
    }
    for (const size of BATCH_SIZES) {
      note(bossName(size), await boss.timeBacklog(NOTES_EACH, size, size === 1 ? SINGLE_JOBS_TIMED : undefined));
    }
  }
  for (const { inbox, ids } of gates) await inbox.check(ids);
  await boss.check();

  const rateOf = (name) => median(rates.get(name).slice(1));
  const [best] = BATCH_SIZES.map(bossName).sort((one, other) => rateOf(other) - rateOf(one));
  const rows = BACKENDS.map((backend) =>
    compared(`Gate events a second, ${amount(ITEMS, " items")}, queues on ${backend}`, {
      figure: rateOf(`Gate on ${backend}`),
      baseline: rateOf(best),
      unit: "/s",
      against: best,
      atLeast: 1,
    }),
  );
  const rounds = [...rates].map(([name, [warmUp, ...each]]) => [
    name,
    amount(rateOf(name), ""),
    each.map((rate) => amount(rate, "")).join("; "),
    amount(warmUp, ""),
  ]);
  return { rows, notes: [table(["Events or jobs a second", "Median", "Each round", "Warm-up"], rounds)] };
}
