import type { AskView, RunView } from "@forgehand/shared/api";
import { AskKind, Diff, RunEnd, type Usage } from "@forgehand/shared/domain";
import type { Tx } from "./connect.ts";
import { evidenceRuns } from "./evidence-runs.ts";
import { readRunSpend } from "./spend.ts";
import { boundedUsage } from "./usage.ts";

const MAX_ASKS = 50;
const MAX_RUNS = 200;

const ShownEnd = RunEnd.pick({ outcome: true, usage: true }).nullable();

const iso = (date: Date | null) => date?.toISOString() ?? null;

/** The end of the ledger, oldest first. */
export async function listAsks(tx: Tx, itemId: string): Promise<AskView[]> {
  const rows = await tx.ask.findMany({
    where: { itemId },
    omit: { itemId: true },
    orderBy: { rev: "desc" },
    take: MAX_ASKS,
  });
  return rows.reverse().map((row) => ({
    ...row,
    kind: AskKind.parse(row.kind),
    openedAt: row.openedAt.toISOString(),
    closedAt: iso(row.closedAt),
  }));
}

/** The latest runs, oldest first, without their logs. */
export async function listRuns(tx: Tx, itemId: string): Promise<RunView[]> {
  const rows = await tx.run.findMany({
    where: { itemId },
    omit: { spec: true },
    include: { diff: { select: { runId: true } } },
    orderBy: { number: "desc" },
    take: MAX_RUNS,
  });
  const forEvidence = await evidenceRuns(tx, itemId);
  const soFar = new Map<number, Usage | null>();
  for (const { id, number, state } of rows)
    if (state === "running") soFar.set(number, (await readRunSpend(tx, id, "known")).usage);
  return rows.reverse().map((row) => {
    const end = ShownEnd.parse(row.outcome);
    const usage = end ? end.usage : soFar.get(row.number);
    const checks = end?.outcome.kind === "checked" ? end.outcome.checks : [];
    return {
      number: row.number,
      role: RunEnd.shape.role.parse(row.role),
      vm: row.vm,
      state: row.state,
      queuedAt: row.queuedAt.toISOString(),
      startedAt: iso(row.startedAt),
      endedAt: iso(row.endedAt),
      outcome: end?.outcome.kind ?? null,
      failure: end?.outcome.kind === "failed" ? end.outcome.failure : null,
      failedChecks: checks.filter(({ exitCode }) => exitCode !== 0).map(({ command }) => command),
      forEvidence: forEvidence.has(row.number),
      reason: end && "reason" in end.outcome ? end.outcome.reason : null,
      hasDiff: row.diff !== null,
      usage: usage ? boundedUsage(usage) : null,
    };
  });
}

export async function findRunDiff(tx: Tx, run: { itemId: string; number: number }): Promise<Diff | null> {
  const row = await tx.runDiff.findFirst({ where: { run } });
  return row && Diff.parse(row.diff);
}
