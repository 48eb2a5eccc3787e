// The blocks and pauses that a run's outcome calls for. They commit together with the end of that run.
import { createHash } from "node:crypto";
import { type AgentConfig, settingsOfRun } from "@forgehand/config";
import { type AgentResult, MAX_RETRY_AFTER_SECONDS, RunEnd, type RunOutcome } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { agentScope, databaseTime, raiseProblem, type Run, type Tx } from "@forgehand/db";
import { blockForReimage } from "./reimage.ts";

const DEFAULT_QUOTA_PAUSE_SECONDS = 30 * 60;
const FIRST_OVERLOAD_PAUSE_SECONDS = 30;
const MAX_OVERLOAD_PAUSE_SECONDS = 10 * 60;
/** After this many refusals in a row, the shortest pause starts to double. */
const QUICK_REFUSALS = 3;
/** Enough for the shortest pause to reach the default. */
const RUNS_RECALLED = 20;

type Limited = Extract<AgentResult, { status: "limited" }>;

const causeOf = ({ cause = "quota" }: Limited) => cause;

/** How many pauses in a row the agent has had for this cause. Runs that were turned away together count once. */
async function refusalsInARow(tx: Tx, agent: string, cause: Limited["cause"]): Promise<number> {
  const runs = await tx.run.findMany({
    where: { agent, endedAt: { not: null }, outcome: { path: ["alreadyHeld"], equals: false } },
    orderBy: { endedAt: "desc" },
    select: { outcome: true },
    take: RUNS_RECALLED,
  });
  const ends = runs.map((run) => RunEnd.parse(run.outcome)).filter(({ usage }) => usage);
  const other = ends.findIndex(
    ({ outcome }) =>
      outcome.kind !== "result" || outcome.result.status !== "limited" || causeOf(outcome.result) !== cause,
  );
  return other < 0 ? ends.length : other;
}

/** A refused run uses up no budget, so only this bounds how often an agent that asks for short waits is started. */
export function quotaPauseSeconds(asked: number | undefined, refusalsBefore: number): number {
  const least = Math.min(2 ** Math.max(refusalsBefore - QUICK_REFUSALS, 0), DEFAULT_QUOTA_PAUSE_SECONDS);
  return Math.min(Math.max(asked ?? DEFAULT_QUOTA_PAUSE_SECONDS, least), MAX_RETRY_AFTER_SECONDS);
}

/** An overload is usually over within minutes, and no provider says when. */
export function overloadPauseSeconds(asked: number | undefined, refusalsBefore: number): number {
  const wanted = asked ?? FIRST_OVERLOAD_PAUSE_SECONDS * 2 ** refusalsBefore;
  return Math.min(quotaPauseSeconds(wanted, refusalsBefore), MAX_OVERLOAD_PAUSE_SECONDS);
}

export function settingsDigest({ kind, command, env }: AgentConfig): string {
  return createHash("sha256")
    .update(JSON.stringify([kind, command, env]))
    .digest("hex");
}

/** `isNews` is false if the chats know of its cause already. */
type AgentPause = { until?: Date; cause?: string; settings?: string; message: string; isNews: boolean };

function pauseForLogin(agent: AgentConfig): AgentPause {
  const message = `The login of the agent ${agent.name} was refused, so its runs wait. Renew agents.${agent.name}.env, or run \`forgehand unpause\` to try again.`;
  return { settings: settingsDigest(agent), message, isNews: true };
}

async function pauseForProvider(tx: Tx, agent: string, result: Limited): Promise<AgentPause> {
  const cause = causeOf(result);
  const before = await refusalsInARow(tx, agent, cause);
  const seconds = (cause === "quota" ? quotaPauseSeconds : overloadPauseSeconds)(result.retryAfterSeconds, before);
  const until = new Date((await databaseTime(tx)).getTime() + seconds * 1000);
  const trouble =
    cause === "quota"
      ? `The agent ${agent} has used up its quota.`
      : `The provider of the agent ${agent} is overloaded or cannot be reached.`;
  const said = result.reason ? ` The last try ended with: ${result.reason}` : "";
  const message = `${trouble} Its runs wait, and go on by themselves once it is back. The next try is at ${until.toISOString()}.${said}`;
  // A pause lapses for each try, and that its cause is still there is no news.
  return { until, cause, message, isNews: before === 0 };
}

/** A run keeps the key that it began with, and that one's refusal says nothing of the key that has replaced it. */
async function hadFormerLogin(config: Context["config"], tx: Tx, run: Run, agent: AgentConfig): Promise<boolean> {
  const [began] = await tx.$queryRaw<{ digest: string | null }[]>`
    SELECT progress->>'configDigest' AS digest FROM "RunProgress" WHERE "runId" = ${run.id}`;
  const former = settingsOfRun(config, began?.digest).agents.get(agent.name);
  return former !== undefined && settingsDigest(former) !== settingsDigest(agent);
}

/** Blocks the VM or pauses the agent if the outcome calls for it. True if it does, and that had been done already. */
export async function holdAfter(context: Context, tx: Tx, run: Run, outcome: RunOutcome): Promise<boolean> {
  const { config, log } = context;
  const result = outcome.kind === "result" ? outcome.result : null;
  if (result?.status === "reimage") return !(await blockForReimage(context, tx, run, result.reason));

  const agent = config.agents.get(run.agent ?? "");
  if (!agent || (outcome.kind !== "login_expired" && result?.status !== "limited")) return false;
  if (outcome.kind === "login_expired" && (await hadFormerLogin(config, tx, run, agent))) return false;
  const { message, isNews, ...pause } =
    result?.status === "limited" ? await pauseForProvider(tx, agent.name, result) : pauseForLogin(agent);
  const scope = agentScope(agent.name);
  const { count } = await tx.pause.createMany({ data: { scope, ...pause }, skipDuplicates: true });
  if (count > 0) await raiseProblem(tx, log, scope, message, isNews ? [] : [...config.chats.keys()]);
  return count === 0;
}
