import { z } from "zod";
import { Usage } from "./agent-result.ts";
import { Evidence } from "./evidence.ts";
import { Pull } from "./issue.ts";
import { Failure } from "./run.ts";

/** What an item came from. A request is made in chat or through the API, and gets an issue as its record. */
export const Origin = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("issue") }),
  z.object({ kind: z.literal("pull") }),
  z.object({ kind: z.literal("request"), by: z.string(), channel: z.string(), isQuestion: z.literal(true).optional() }),
  z.object({ kind: z.literal("schedule"), name: z.string() }),
]);
export type Origin = z.infer<typeof Origin>;

export const STAGES = ["planning", "working", "reviewing", "pr_open", "done", "abandoned"] as const;
export type Stage = (typeof STAGES)[number];

export const AskKind = z.enum(["architecture", "plan", "question", "start", "recovery"]);
export type AskKind = z.infer<typeof AskKind>;

/** Why a question is asked, when it is not one that an agent put. */
export const QuestionCause = z.enum([
  ...(["undescribed", "low_confidence", "unreadable", "empty", "refused_paths", "refused_hosts"] as const),
  ...(["checks", "review", "ci", "conflict", "closed_pull"] as const),
]);
export type QuestionCause = z.infer<typeof QuestionCause>;

export const WaitingFor = z.enum([
  ...(["approval", "answer", "start", "merge", "operator"] as const),
  ...(["vm", "budget", "provider", "blocker", "unpause"] as const),
]);
export type WaitingFor = z.infer<typeof WaitingFor>;

/** Agent runs, failed ones included, and what they used. */
export const Spent = Usage.extend({ runs: z.int() });
export type Spent = z.infer<typeof Spent>;

export const BudgetUnit = z.enum(["runs", "tokens", "usd"]);
export type BudgetUnit = z.infer<typeof BudgetUnit>;

export const Budget = z.partialRecord(BudgetUnit, z.number().optional());
export type Budget = z.infer<typeof Budget>;

/** What the gate shows of an item. */
export const ItemSummary = z.object({
  title: z.string(),
  url: z.string(),
  owner: z.string(),
  stage: z.enum(STAGES),
  waitingFor: WaitingFor.nullable(),
  ask: z.object({ rev: z.int(), kind: AskKind }).nullable(),
  questionCause: QuestionCause.optional(),
  milestone: z.int().nullable(),
  pr: Pull.nullable(),
  failure: Failure.nullable(),
  /** The tokens and dollars include those of runs under way. */
  spent: Spent,
  /** The limits that an operator has raised for this item, if any. */
  raisedBudget: Budget.optional(),
});
export type ItemSummary = z.infer<typeof ItemSummary>;

/** An item as the API and the command line give it. */
export type ItemView = ItemSummary & {
  id: string;
  project: string;
  origin: Origin["kind"];
  issue: number | null;
  updatedAt: string;
  /** Its project has left the configuration. */
  frozen: boolean;
  /** One of its events was set aside, or one of its steps keeps failing. */
  setAside: boolean;
};

const MilestoneView = z.object({
  number: z.int(),
  title: z.string(),
  description: z.string(),
  state: z.enum(["waiting", "current", "merged"]),
  pulls: Pull.array(),
});
export type MilestoneView = z.infer<typeof MilestoneView>;

/** A question, with its answer or the reason that it got none. Both are null while it waits. */
export const Exchange = z.object({
  question: z.string(),
  answer: z.string().nullable(),
  failure: z.string().nullable(),
});
export type Exchange = z.infer<typeof Exchange>;

/** What the gate adds for a reader of one item. */
export const ItemSheet = z.object({
  headline: z.string(),
  options: z.object({ command: z.string(), does: z.string() }).array(),
  milestones: MilestoneView.array(),
  approval: z.object({ rev: z.int(), by: z.string() }).nullable(),
  /** Hosts that its runs were kept from and that nobody has allowed since, and those that an operator has allowed. */
  refusedHosts: z.string().array().default([]),
  allowedHosts: z.string().array().default([]),
  /** About the last commit that Forgehand pushed to the present pull request. */
  evidence: Evidence.nullable().default(null),
  /** Its latest questions, oldest first. */
  answers: Exchange.array().default([]),
});
export type ItemSheet = z.infer<typeof ItemSheet>;

export function isFinished(stage: string | null): boolean {
  return stage === "done" || stage === "abandoned";
}
