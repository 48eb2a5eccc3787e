import { type Role, type RunOutcome, writes } from "@forgehand/shared/domain";
import type { RunSpend } from "@forgehand/db";
import type { NextTurn } from "@forgehand/queue";
import { agentKind, readReport, type Report } from "@forgehand/agents";
import type { Job } from "../job/job.ts";
import { READ_BYTES, type Reader, transcribeEnd } from "../log/transcript.ts";
import type { RunSnapshot } from "@forgehand/runtimes";
import { RESULT_FILE } from "../prepare/agent-files.ts";
import type { Progress } from "../job/progress.ts";
import type { Clean } from "../log/text.ts";
import { messagesRead } from "../messages.ts";
import { reportedUsage } from "../spend.ts";
import { collectState } from "../state/collect.ts";
import { withLinks } from "./answer.ts";
import { readChecks } from "./checks.ts";
import { failure } from "./failure.ts";
import { readLeftOut } from "./left-out.ts";
import { type Account, outcomeOf } from "./outcome.ts";
import { recordEnd } from "./record-end.ts";
import { collected, readWork } from "./work.ts";

const MAX_RESULT_BYTES = 1024 * 1024;
/** How much of the output's end an adapter gets to find the result and the usage in. */
const REPORT_BYTES = 8 * 1024 * 1024;
const SETUP_DONE = "[forgehand] setup is done\n";

/** Gathers what a run left, now that nothing of it runs, and ends it. */
export async function finish(
  job: Job,
  progress: Progress,
  seen: RunSnapshot,
  reader: Reader,
  refusal: RunSpend["refusal"],
): Promise<NextTurn> {
  const { role } = job.spec;
  const { exit, step } = seen;
  const halt = seen.halt ?? progress.killedFor ?? null;
  const kind = step.name === "agent" ? progress.agent?.kind : undefined;
  const [outputEnd, resultFile, checks, commits, leftOut, state] = await Promise.all([
    readOutputEnd(job, exit?.logSize ?? seen.logSize),
    kind ? job.handle.collect(RESULT_FILE, MAX_RESULT_BYTES) : null,
    role === "checks" && step.name === "checks" ? readChecks(job, progress.checks) : null,
    kind && writes(role) ? readWork(job, progress.base, seen.collected) : collected(null),
    kind && writes(role) ? readLeftOut(job) : [],
    collectState(job, progress, seen),
  ]);

  const endedAt = exit?.at ?? new Date();
  const adapter = kind ? await agentKind(kind).loadAdapter() : null;
  const report = adapter?.report({ lines: agentLines(outputEnd), resultFile, endedAt });
  const agent = report && role !== "checks" ? accountOf(report, role, job.clean) : null;
  const output = outputOf(outputEnd, reader);
  const isStopped = job.run.stopRequestedAt !== null;
  const isEmptyHanded = writes(role) && commits.kind === "collected" && !commits.added;
  const checksWork = role === "checks" && job.spec.from?.changed === true;
  const outcome = outcomeOf({
    exit,
    halt,
    step,
    passed: seen.passed,
    vm: job.run.vm,
    progress,
    isStopped,
    isEmptyHanded,
    checksWork,
    output,
    agent,
    checks,
    refusal: refusal && { limit: refusal.limit, isResultLater: !!resultFile && resultFile.writtenAt >= refusal.at },
  });

  const usage = kind && report ? reportedUsage(report.usage, kind) : null;
  const hasWorked = report?.hasWorked;
  const read = messagesRead(job, progress, report?.read);
  const ending = { state, usage, hasWorked };
  if (commits.kind === "collected") {
    const oversized = kind && progress.restoresOversized ? "settled" : undefined;
    const linked = await withLinks(job, progress, outcome);
    return recordEnd(job, { ...ending, outcome: linked, added: commits.added, leftOut, read, oversized });
  }
  const oversized = commits.kind === "oversized" ? "left" : undefined;
  const lost = failure({ headline: commits.problem, output, exitCode: exit?.code, at: exit?.at });
  return recordEnd(job, { ...ending, outcome: outweighsLostWork(outcome, seen) ? outcome : lost, oversized });
}

function accountOf({ result, error, denied }: Report, role: Role, clean: Clean): Account {
  return { reading: readReport(result, role, clean), error: error && clean(error), denied: denied.map(clean) };
}

type OutputEnd = { bytes: Buffer; isWhole: boolean };

async function readOutputEnd({ handle }: Job, size: number): Promise<OutputEnd> {
  const from = Math.max(size - REPORT_BYTES, 0);
  return { bytes: size > 0 ? (await handle.follow(from, size - from)).log : Buffer.alloc(0), isWhole: from === 0 };
}

/** Without the output of setup, which could pass for the agent's events. */
function agentLines({ bytes }: OutputEnd): string[] {
  const lines = bytes.toString().split("\n");
  return lines.slice(lines.lastIndexOf(SETUP_DONE.trimEnd()) + 1);
}

/** The last of the output as text, without that of a setup that went well. */
function outputOf({ bytes, isWhole }: OutputEnd, reader: Reader): string {
  const text = transcribeEnd(bytes.subarray(-READ_BYTES), !isWhole || bytes.length > READ_BYTES, reader);
  const setupEnd = text.indexOf(SETUP_DONE);
  return setupEnd < 0 ? text : text.slice(setupEnd + SETUP_DONE.length);
}

/** A broken VM, or one that lost the run, is the cause to report, and explains the missing work too. */
function outweighsLostWork(outcome: RunOutcome, seen: RunSnapshot): boolean {
  if (outcome.kind === "result") return outcome.result.status === "reimage";
  return outcome.kind === "vanished" || seen.collected === null;
}
