import { z } from "zod";
import { Actor } from "./actor.ts";
import { Usage } from "./agent-result.ts";
import { ChangedTests } from "./evidence.ts";
import { IssueSnapshot, Pull, PullReading, PullState } from "./issue.ts";
import { DIRECT_CHANNELS, Message, MessageSource, UnreadableReason } from "./message.ts";
import { RunEnd, RunStep, Work } from "./run.ts";
import { Violation } from "./scope.ts";
import { typed } from "./typed.ts";
import { Hold, VmReport } from "./vm.ts";

const Replay = typed("replay", { ...Actor.shape, channel: z.enum(DIRECT_CHANNELS) });
const Redeliver = Replay.extend({ type: z.literal("redeliver"), rev: z.int() });

/** An operator's command to get an item moving again. It decides nothing. */
export const Nudge = z.discriminatedUnion("type", [Replay, Redeliver]);
export type Nudge = z.infer<typeof Nudge>;

/** An ISO string: the source's time where it gives one. The gate has no other clock. */
const when = { at: z.string() };
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  typed(type, shape).extend(when);

/**
 * Of a commit that has reached a pull request. `outsideReviewer` is a configured login that has it for review already.
 * `tests` is null if its changes could not be read, and absent in a project without checks.
 */
const arrival = { outsideReviewer: z.string().optional(), tests: ChangedTests.nullish() };

/** A fact about an item, with its time. */
export const Event = z.discriminatedUnion("type", [
  event("issue.read", { issue: IssueSnapshot }),
  /** By assigning the bot or by its label. */
  event("issue.assigned", {
    login: z.string(),
    /** Null when `login` is not an operator. */
    operator: z.string().nullable(),
    /** What operators wrote before the item existed, and how many of their comments that lacks. */
    earlier: z.string().array(),
    earlierLeftOut: z.int().optional(),
    /** It was asked for with no word of what to build. */
    undescribed: z.literal(true).optional(),
  }),
  event("issue.unassigned", { login: z.string() }),
  /** The bot was asked to review the item's own number, a person's pull request. `operator` is as for an assignment. */
  event("review.requested", { login: z.string(), operator: z.string().nullable() }),
  event("issue.closed", { login: z.string() }),
  event("issue.deleted", {}),
  Message.extend(when),
  Replay.extend(when),
  Redeliver.extend(when),
  /** Anyone who can write to the repository may have made the edit. */
  event("message.edited", {
    operator: z.string(),
    text: z.string(),
    source: MessageSource,
    /** The original was handled. */
    known: z.boolean(),
    /** For a review, the comments in it that were edited. */
    places: z.string().array().optional(),
  }),
  event("message.unreadable", { operator: z.string(), source: MessageSource, reason: UnreadableReason }),
  /** Words for the bot that can start nothing: by a writer who is no operator, or in a description. */
  event("mention", {
    login: z.string(),
    isOperator: z.boolean(),
    text: z.string(),
    place: z.enum(["comment", "review", "description"]),
    source: MessageSource,
  }),
  event("ask.posted", { rev: z.int(), url: z.string() }),
  /** The database was replaced by a backup. */
  event("restored", {}),
  /** The forge shows asks up to this rev, which the database has no record of sending. */
  event("ask.found", { rev: z.int() }),
  /** A post of this ask, on the issue or in chat, no longer reads as it was sent. */
  event("ask.edited", { rev: z.int() }),
  /** The same for an attempt's pull request. `work` is what stands on it. */
  // An item that had ended is not given the commits.
  event("pull.found", { branch: z.string(), pull: Pull, work: Work.nullable() }),
  event("ask.reminder", { rev: z.int() }),
  event("ask.deadline", { rev: z.int(), extended: z.literal(true).optional() }),
  /** `hold` is null once the run is free to go ahead. */
  event("run.held", { run: z.int(), hold: Hold.nullable() }),
  /** A step keeps failing. `reason` says why, and who can end it. Null once it works again. */
  event("step.stalled", { step: z.string(), reason: z.string().nullable() }),
  event("vm.reported", { report: VmReport }),
  event("run.started", { run: z.int() }),
  /** Only for a step that lasts. Null once it is over. */
  event("run.step", { run: z.int(), step: RunStep.nullable() }),
  /** All that a run under way has used so far. */
  event("run.spent", { run: z.int(), usage: Usage }),
  event("run.ended", RunEnd.shape),
  event("pull.published", { branch: z.string(), pull: Pull, ...arrival }),
  /** What became of a follow-up. `behind`: the branch has commits that the work lacks, and nothing was pushed. */
  event("work.pushed", {
    head: z.string(),
    result: z.enum(["pushed", "behind"]),
    ...arrival,
  }),
  /** `work` has taken in what was asked for, with markers in the files of `conflicts`. Null if there was nothing to do. */
  event("work.updated", { request: z.int(), work: Work.nullable(), conflicts: z.string().array() }),
  event("pull.read", { reading: PullReading }),
  /** An operator's review summary, inline comment or reply in a thread. `thread` is where the bot can reply to it. */
  event("pull.feedback", {
    number: z.int(),
    operator: z.string(),
    text: z.string(),
    path: z.string().nullable(),
    line: z.number().nullable(),
    thread: z.string().optional(),
    ...Message.pick({ cut: true, unreadFiles: true }).shape,
  }),
  event("feedback.due", {}),
  /** The review of this commit has waited long enough for its evidence. */
  event("evidence.due", { head: z.string() }),
  /** The path policy refused these commits, and nothing was pushed. `allowed` are the globs that it knew of. */
  event("work.refused", {
    branch: z.string(),
    head: z.string(),
    violations: Violation.array(),
    allowed: z.string().array().optional(),
  }),
  /** `refusal` says why the branch could not be pushed, and is null when it was. */
  event("work.parked", { branch: z.string(), refusal: z.string().nullable() }),
  /** With `updated`, the forge refused the commit `from` only for being behind its base, which has now been merged in. */
  event("pull.refused", {
    branch: z.string(),
    reason: z.string(),
    updated: z.object({ from: z.string(), work: Work, conflicts: z.string().array() }).optional(),
  }),
  /** The forge would not close the issue, or with `pull`, that pull request. */
  event("close.refused", { pull: z.int().nullable(), reason: z.string() }),
  event("pull.changed", { number: z.int(), state: PullState }),
]);
export type Event = z.infer<typeof Event>;

export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** An event that has not been given its time yet. */
export type Fact = { [Type in Event["type"]]: Omit<EventOf<Type>, "at"> }[Event["type"]];
