import { z } from "zod";
import { Finding } from "./agent-result.ts";
import type { Fact } from "./event.ts";
import { MessageSource } from "./message.ts";
import { RunMessage, RunSpec, Work } from "./run.ts";
import { Scope } from "./scope.ts";
import { typed } from "./typed.ts";
import { AskKind } from "./view.ts";
import type { VmCommand } from "./vm.ts";

/**
 * Markdown for people. The publisher treats all of `text` as untrusted, so it cannot mention anyone:
 * `mention` names the one operator to be pinged.
 */
export const Post = z.object({ text: z.string(), mention: z.string().nullable() });
export type Post = z.infer<typeof Post>;

/**
 * What a `work.update` takes in. `branch`: commits that people pushed. `conflict`: the base as well, if git finds that
 * they conflict. `merge`: the pull request has been merged, so only what lies beyond it is kept, on the new base.
 * `closed`: what people pushed to a pull request that has been closed, even if its branch is gone.
 */
const Update = z.enum(["branch", "conflict", "merge", "closed"]);

const Acknowledgement = typed("message.acknowledge", { source: MessageSource, as: z.enum(["accepted", "noted"]) });

/** What is said to people, on whichever channel it is sent to. */
export const SpokenEffect = z.discriminatedUnion("type", [
  typed("status.show", { text: z.string() }),
  typed("comment.post", {
    ...Post.shape,
    pull: z.int().optional(),
    /** With this it goes only to where that message came from. */
    replyTo: MessageSource.optional(),
    /** The message changed nothing. */
    refusal: z.literal(true).optional(),
  }),
  /** `copy` counts from 2, for an ask that is posted again. A plan with `approvedBy` is answered as it is posted. */
  typed("ask.post", {
    ...Post.shape,
    rev: z.int(),
    kind: AskKind,
    copy: z.int().optional(),
    approvedBy: z.string().optional(),
  }),
  Acknowledgement,
]);
export type SpokenEffect = z.infer<typeof SpokenEffect>;

const onBranch = { branch: z.string(), base: z.string(), work: Work };

/** Every write that Forgehand can make to a forge. There is no way to say merge or approve. */
export const ForgeEffect = z.discriminatedUnion("type", [
  SpokenEffect,
  typed("pull.publish", {
    ...onBranch,
    scope: Scope,
    title: z.string(),
    body: z.string(),
    /** The same in pieces, for a repository with a template: the agent's summary, and what goes before and after it. */
    parts: z.object({ lead: z.string(), summary: z.string(), record: z.string() }).optional(),
    /** The operator who is asked to review along with any code owners, unless it is a draft. */
    reviewer: z.string().optional(),
    draft: z.boolean(),
    /** No pull request of this item is older than this, which bounds the lookup. */
    since: z.string(),
  }),
  /** Looks whether the branch has a pull request already. */
  typed("pull.seek", { branch: z.string(), base: z.string(), since: z.string() }),
  /** Adds a follow-up to an open pull request. */
  typed("work.push", { ...onBranch, number: z.int(), scope: Scope }),
  typed("work.update", { ...onBranch, request: z.int(), number: z.int(), take: Update }),
  /** The agent's review, as a comment with notes at the findings' lines. It neither approves nor rejects. */
  typed("review.post", { number: z.int(), base: z.string(), work: Work, text: z.string(), findings: Finding.array() }),
  /** The one comment on a pull request that says what its tests prove. It is edited in place. */
  typed("evidence.show", { number: z.int(), text: z.string() }),
  /** Ends the draft, and asks this operator to review, and the code owners of `change`. */
  typed("pull.ready", {
    number: z.int(),
    reviewer: z.string(),
    change: z.object({ base: z.string(), work: Work }).optional(),
  }),
  /** Pushes unfinished work to a branch that gets no pull request. */
  typed("work.park", { ...onBranch, scope: Scope }),
  typed("pull.close", { number: z.int(), note: z.string() }),
  typed("issue.close", {}),
]);
export type ForgeEffect = z.infer<typeof ForgeEffect>;

/** Opens the record issue of work that was asked for elsewhere. It belongs to no item yet. */
export const RecordIssueEffect = typed("issue.create", { request: z.string() });
export type RecordIssueEffect = z.infer<typeof RecordIssueEffect>;

/** Points a review's thread at the bot's answer. The publisher adds it when it has posted that. */
export const ThreadReplyEffect = typed("thread.reply", { pull: z.int(), thread: z.string(), text: z.string() });
export type ThreadReplyEffect = z.infer<typeof ThreadReplyEffect>;

/** Asks logins, and teams as `organisation/team`, to review. The publisher adds it for a change that has code owners. */
export const ReviewRequestEffect = typed("review.request", { number: z.int(), reviewers: z.string().array() });
export type ReviewRequestEffect = z.infer<typeof ReviewRequestEffect>;

/** What is said in a chat outside the items' threads. `thread` is null for the top level. */
export const RoomEffect = z.discriminatedUnion("type", [
  typed("room.post", { text: z.string(), thread: z.string().nullable() }),
  Acknowledgement,
]);
export type RoomEffect = z.infer<typeof RoomEffect>;

export const VmEffect = z.discriminatedUnion("type", [
  typed("run.start", { vm: z.string(), spec: RunSpec }),
  typed("run.send", { vm: z.string(), run: z.int(), message: RunMessage }),
  typed("run.stop", { vm: z.string(), run: z.int() }),
]);
export type VmEffect = z.infer<typeof VmEffect>;

export type AskEnd =
  { state: "answered"; answer: string; by: string; channel: string } | { state: "expired" | "superseded" };

/** Changes to Forgehand's own records, made in the transaction that decides them. */
type RecordEffect =
  /** Closes the ledger's row, and withdraws the ask's post and timers if they are still pending. */
  | ({ type: "ask.close"; rev: number } & AskEnd)
  | {
      type: "timer.set";
      dueAt: string;
      fact: Extract<Fact, { type: "ask.reminder" | "ask.deadline" | "feedback.due" | "evidence.due" }>;
    }
  | { type: "pull.withdraw" }
  | { type: "upkeep.withdraw" }
  | { type: "vm.command"; order: VmCommand; by: string };

export type Effect = ForgeEffect | VmEffect | RecordEffect;

export type EffectOf<Type extends Effect["type"]> = Extract<Effect, { type: Type }>;

/** The unsent effects that each withdrawal calls off. None calls off parking, which only keeps work. */
export const WITHDRAWS: Record<"pull.withdraw" | "upkeep.withdraw", ForgeEffect["type"][]> = {
  "pull.withdraw": ["pull.publish", "work.push"],
  "upkeep.withdraw": ["review.post", "pull.ready", "work.update"],
};
