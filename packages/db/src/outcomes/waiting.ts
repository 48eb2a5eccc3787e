export type Span = [from: number, to: number];

type Life = { begunAt: number; openedAt: number; mergedAt: number; asks: Span[]; runs: Span[] };

const covers = (spans: Span[], moment: number) => spans.some(([from, to]) => from <= moment && moment < to);

/** People are waited for while an ask is open, and while the pull request is open with no run queued or under way. */
export function waitingMs({ begunAt, openedAt, mergedAt, asks, runs }: Life): number {
  const within = [openedAt, ...asks.flat(), ...runs.flat()].filter((time) => begunAt < time && time < mergedAt);
  let [from, waited] = [begunAt, 0];
  for (const to of [...within.sort((one, other) => one - other), Math.max(mergedAt, begunAt)]) {
    if (covers(asks, from) || (from >= openedAt && !covers(runs, from))) waited += to - from;
    from = to;
  }
  return waited;
}
