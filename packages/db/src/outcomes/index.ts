import type { OutcomeFigures, Outcomes } from "@forgehand/shared/api";
import type { Tx } from "../connect.ts";
import { firstOfLastDays } from "../usage.ts";
import { commonestCauses } from "./causes.ts";
import { type PullFacts, readFailures, readPulls, readSpend, type SpendFacts } from "./facts.ts";
import { waitingMs } from "./waiting.ts";

const HOUR_MS = 3_600_000;

/** `since` is a UTC day as YYYY-MM-DD, or an ISO time. */
type OutcomesQuery = { since?: string; by?: "project" | "agent"; project?: string };

/** Something that happened to a pull request within the period. */
type Happening = { name: string; day: string; what: "opened" | "merged" | "closed"; at: number; pull: PullFacts };

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const rounded = (figure: number) => Number(figure.toFixed(6));
const only = (happenings: Happening[], wanted: Happening["what"]) => happenings.filter(({ what }) => what === wanted);

function medianHours(durations: number[]): number | null {
  const sorted = durations.toSorted((one, other) => one - other);
  const middle = sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return middle.length > 0 ? rounded(sum(middle) / middle.length / HOUR_MS) : null;
}

function happeningsOf(pull: PullFacts, since: number): Happening[] {
  return (["opened", "merged", "closed"] as const).flatMap((what) => {
    const at = pull[`${what}At`];
    if (at === null || at < since) return [];
    return { name: pull.name, day: new Date(at).toISOString().slice(0, 10), what, at, pull };
  });
}

const countsOf = (happenings: Happening[], spend: SpendFacts[]) => ({
  opened: only(happenings, "opened").length,
  merged: only(happenings, "merged").length,
  closed: only(happenings, "closed").length,
  usd: rounded(sum(spend.map(({ usd }) => usd))),
});

function figuresOf(happenings: Happening[], spend: SpendFacts[]): Omit<OutcomeFigures, "failures"> {
  const counts = countsOf(happenings, spend);
  const merged = only(happenings, "merged").map(({ pull, at }) => ({ ...pull, mergedAt: at }));
  // The forge's clock and ours may differ.
  const took = merged.map(({ begunAt, mergedAt }) => Math.max(mergedAt - begunAt, 0));
  const waited = merged.map(waitingMs);
  const unpriced = spend.some((each) => each.unpriced);
  const hasCost = counts.usd > 0 || !unpriced;
  return {
    ...counts,
    mergedUnedited: merged.filter(({ edited }) => edited === false).length,
    mergedUnknown: merged.filter(({ edited }) => edited === null).length,
    reverted: merged.filter(({ reverted }) => reverted).length,
    medianHoursToMerge: medianHours(took),
    medianHoursWaiting: medianHours(waited),
    waitingShare: sum(took) > 0 ? rounded(sum(waited) / sum(took)) : null,
    usdPerMerged: merged.length > 0 && hasCost ? rounded(counts.usd / merged.length) : null,
    unpriced,
  };
}

function byKey<Key extends string, Row extends Record<Key, string>>(rows: Row[], key: Key): (value: string) => Row[] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const group = groups.get(row[key]);
    if (group) group.push(row);
    else groups.set(row[key], [row]);
  }
  return (value) => groups.get(value) ?? [];
}

const distinct = (values: string[]) => [...new Set(values)].sort();

/** What became of Forgehand's pull requests. Each thing counts in the period in which it happened. */
export async function readOutcomes(tx: Tx, query: OutcomesQuery, redact: (text: string) => string): Promise<Outcomes> {
  const since = Math.max(Date.parse(query.since ?? firstOfLastDays()), 0);
  const period = { since: new Date(since), by: query.by ?? "project", project: query.project ?? null };
  const happenings = (await readPulls(tx, period)).flatMap((pull) => happeningsOf(pull, since));
  const spend = await readSpend(tx, period);
  const failures = await readFailures(tx, period);

  const [happenedTo, spentBy, failuresOf] = [byKey(happenings, "name"), byKey(spend, "name"), byKey(failures, "name")];
  const [happenedOn, spentOn] = [byKey(happenings, "day"), byKey(spend, "day")];
  return {
    rows: distinct([...happenings, ...spend, ...failures].map(({ name }) => name)).map((name) => ({
      name,
      ...figuresOf(happenedTo(name), spentBy(name)),
      failures: commonestCauses(failuresOf(name), redact),
    })),
    total: { ...figuresOf(happenings, spend), failures: commonestCauses(failures, redact) },
    days: distinct([...happenings, ...spend].map(({ day }) => day)).map((day) => ({
      day,
      ...countsOf(happenedOn(day), spentOn(day)),
    })),
  };
}
