import { type Run, toJson, type Tx } from "@forgehand/db";
import { HaltReason, Location } from "@forgehand/runtimes";
import { Lacking } from "@forgehand/shared/domain";
import { z } from "zod";
import { LogState } from "../log/capped.ts";
import { StateKey } from "../state/store.ts";

/** All that any executor needs to follow a run to its end, even if the configuration has changed. */
export const Progress = z.object({
  /** The commit that the work builds on. It is recorded before the launch, and every later try keeps to it. */
  base: z.string(),
  /** The commit that was checked out. Runs that an earlier release began do not say. */
  start: z.string().optional(),
  /** Where it was launched. Runs that an earlier release began do not say. */
  place: Location.optional(),
  /** Names the configuration that it began with. Runs that an earlier release began do not say. */
  configDigest: z.string().optional(),
  /** Null for the project's checks. */
  agent: z.object({ kind: z.string(), program: z.string() }).nullable(),
  /** What its state folder is to be stored under, if it is kept. */
  stateKey: StateKey.optional(),
  /** `isOwn`: it runs on the run's own commit, which changes its inputs. */
  install: z.object({ commands: z.string().array(), isOwn: z.boolean() }).optional(),
  lacking: Lacking.array().optional(),
  /** Who its commits belong to, if it may write. */
  author: z.object({ name: z.string(), email: z.string() }).optional(),
  isSigned: z.boolean().optional(),
  setup: z.string().array(),
  checks: z.string().array(),
  runMs: z.number(),
  idleMs: z.number(),
  log: LogState,
  /** The log's size and the bridge's waits when either was last seen to change, and that time in epoch milliseconds. */
  activity: z.object({ size: z.number(), at: z.number(), waits: z.number().optional() }),
  /** It reaches the gateway through its VM's link. */
  isBridged: z.boolean().optional(),
  /** Since when its VM has been out of reach, and for how long it was before. Limits leave that time out. */
  unseenSince: z.number().optional(),
  unseenMs: z.number().optional(),
  /** The tokens that its item was last told of, and when. */
  spendTold: z.object({ tokens: z.number(), at: z.number() }).optional(),
  /** How many of its steps its log shows as begun or skipped. */
  stepsReached: z.number().optional(),
  /** That count for the step that its item was last told of, or 0 for none, and when. */
  stepTold: z.object({ reached: z.number(), at: z.number() }).optional(),
  /** How many of the run's messages, from the first, its VM has. */
  messagesSent: z.number().optional(),
  /** How many tries in a row have got no message there, and when the next is due, in epoch milliseconds. */
  sendPause: z.object({ failures: z.number(), until: z.number() }).optional(),
  /** Why its processes were killed, when the order to halt could not be written on the VM. */
  killedFor: HaltReason.optional(),
  /** Its commits could not be collected, so its folder stays until the item is finished. */
  isFolderKept: z.boolean().optional(),
  /** Its workspace begins with an earlier run's change that was over `limits.changeSize`. */
  restoresOversized: z.boolean().optional(),
  /** Set at its end. `left`: its folder holds such a change. `settled`: it began with one, and its own was taken. */
  oversized: z.enum(["left", "settled"]).optional(),
});
export type Progress = z.infer<typeof Progress>;

export function saveProgress(tx: Tx, { id: runId, vm }: Run, progress: Progress) {
  const data = { vm, progress: toJson(progress) };
  return tx.runProgress.upsert({ where: { runId }, create: { runId, ...data }, update: data, select: { runId: true } });
}

/** In SQL, because this turn may have stored newer progress than it began with. A key that is there already stands. */
export const addToProgress = (tx: Tx, { id }: Run, more: Partial<Progress>) =>
  tx.$executeRaw`UPDATE "RunProgress" SET progress = ${JSON.stringify(more)}::jsonb || progress WHERE "runId" = ${id}`;
