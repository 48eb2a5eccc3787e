// The state of an item. It is stored as JSON, so a change of shape needs an upcaster in stored.ts.
import {
  Brief,
  Budget,
  BudgetUnit,
  Failure,
  Hold,
  IssueSnapshot,
  Origin,
  Plan,
  Pull,
  RunStep,
  Spent,
  Usage,
  variant,
} from "@forgehand/shared/domain";
import { z } from "zod";
import { Ask, Stop, Subject } from "./ask.ts";
import { Attempt } from "./attempt.ts";
import { Consultations, NO_CONSULTATIONS } from "./consultations.ts";

const texts = z.string().array();

const AutoApprove = z.object({
  label: z.string().nullable(),
  maxMilestones: z.int().nullable(),
  paths: texts.nullable(),
});
export type AutoApprove = z.infer<typeof AutoApprove>;

/** The project's settings that the rules read. They are brought up to date before each event. */
const Policy = z.object({
  vm: z.string(),
  architectureGate: z.boolean(),
  milestoneGate: z.boolean(),
  autoApprove: AutoApprove.optional(),
  planReview: z.boolean(),
  minConfidence: z.number().nullable(),
  hasChecks: z.boolean(),
  hasReviewer: z.boolean(),
  cycles: z.int(),
  rounds: z.int(),
  askMs: z.number().nullable(),
  budget: Budget,
  /** What operators are mentioned by, on any forge or chat, in lower case. */
  people: texts,
  /** Their logins on this item's forge. */
  operators: texts.optional(),
});
export type Policy = z.infer<typeof Policy>;

/** Operators' words, on their way from `notes` through `given` to `settled`. */
const Feedback = z.object({
  /** No run has been given these yet. */
  notes: texts,
  /** Answers to the reviewer that no run has been given yet. Unlike notes, they ask for no change. */
  answers: texts,
  /** These are being worked on. A run has read the first `dealtWith` of them to its end. */
  given: texts,
  dealtWith: z.int(),
  /** These have had their answer, and are background for the rest of the milestone. */
  settled: texts,
  /** Operators' reviews of a person's pull request, from while the bot was not looking after it. */
  reviews: texts.optional(),
});
export type Feedback = z.infer<typeof Feedback>;

/** What people have been told, so that nothing is said twice. */
const Shown = z.object({
  status: z.string().nullable(),
  failure: Failure.nullable(),
  /** Why each step that keeps failing does so. */
  stalls: z.record(z.string(), z.string()),
  /** Why the provider turned the last run away, if it did. */
  providerTrouble: z.enum(["quota", "overload", "login"]).nullable(),
  /** The issue was edited after the plan was made. */
  issueEdited: z.boolean(),
  /** For each notice of comments that came after the plan, their ids. */
  lateComments: texts.array().optional(),
  /** An outsider's assignment has been refused since an operator's last. */
  assignmentRefused: z.boolean(),
  /** Somebody who is no operator has been told that their review request starts nothing. */
  reviewRefused: z.literal(true).optional(),
  /** The paths that runs have had to do without. */
  lacking: texts.optional(),
  /** The last hour's replies to writers who are no operators. */
  replies: z.object({ login: z.string(), at: z.string() }).array().optional(),
});
export type Shown = z.infer<typeof Shown>;

/** What a branch was published for. */
const Purpose = z.object({ planRev: z.int(), milestone: z.int(), title: z.string(), draft: z.boolean() });
export type Purpose = z.infer<typeof Purpose>;

const MilestonePull = z.object({ ...Pull.shape, ...Purpose.shape, branch: z.string() });
export type MilestonePull = z.infer<typeof MilestonePull>;

/** What a run under way has used so far. The status comment has `shown`, which follows it only now and then. */
const RunSpend = z.object({ run: z.int(), usage: Usage, shown: Usage, shownAt: z.string() });

/** Each is written as `normalizeHost` gives it. */
const Hosts = z.object({
  /** By an operator, oldest first. The item's latest run was given the first `given` of them. */
  allowed: texts,
  given: z.int(),
  /** People have been told that a run was kept from these. */
  refused: texts,
  /** The checks have passed without these, or an operator has chosen a repair over allowing them. */
  unneeded: texts,
});
export type Hosts = z.infer<typeof Hosts>;

export const NO_HOSTS: Hosts = { allowed: [], given: 0, refused: [], unneeded: [] };

const AnyItem = z.object({ policy: Policy, origin: Origin, feedback: Feedback, shown: Shown });

/** What a started item keeps for ever, through any number of plans. */
const History = AnyItem.extend({
  /** Where the conversation is held. */
  issue: IssueSnapshot,
  owner: z.string(),
  firstAssignedAt: z.string(),
  /** The last numbers used, none of which is used again. Attempts are counted for each milestone number. */
  last: z.object({ rev: z.int(), run: z.int(), update: z.int(), attempts: z.record(z.string(), z.int()) }),
  lastAnswer: z.object({ rev: z.int(), by: z.string() }).nullable(),
  /** Set once the item is known to have been restored from a backup: the last rev that it has forgotten, or 0. */
  lostRev: z.int().nullable(),
  /** Each branch that the publisher has been asked to open a pull request for, so that one may exist. */
  branches: z.record(z.string(), Purpose),
  pulls: MilestonePull.array(),
  /** By the runs that have ended. */
  spent: Spent,
  spending: RunSpend.array().default([]),
  /** The highest limits at which the gateway has stopped a run. Its word holds even if `spent` is lower. */
  stoppedAt: Budget.default({}),
  /** Limits that an operator raised for this item. */
  budget: Budget,
  /** Globs that an operator has let past the path policy. */
  allowed: texts,
  hosts: Hosts.default(NO_HOSTS),
  consultations: Consultations.default(NO_CONSULTATIONS),
});
export type History = z.infer<typeof History>;

const Run = z.object({ run: z.int(), vm: z.string() });

/** `sent` has the places of the notes that the run has been sent. Notes are only added to while it is awaited. */
const OwnRun = Run.extend({ sent: z.int().array().optional() });

const Activity = z.discriminatedUnion("kind", [
  /** A handler leaves one of these two, and `next` replaces it before the item is stored. */
  variant("idle", {}),
  variant("to_ask", { subject: Subject, preface: z.string().nullable() }),
  variant("running", { ...OwnRun.shape, hold: Hold.nullable(), step: RunStep.optional() }),
  /** `resume` is a command to go on that came before the run had ended. */
  variant("stopping", { ...OwnRun.shape, stop: Stop, resume: z.enum(["continue", "retry"]).nullable() }),
  variant("asking", { ask: Ask }),
  variant("publishing", {}),
  variant("updating", { request: z.int() }),
  /** The agent's review is next, and is to be given the finding. */
  variant("awaiting_evidence", {}),
  variant("awaiting_merge", {}),
  variant("blocked", {}),
  variant("over_budget", { unit: BudgetUnit }),
]);
export type Activity = z.infer<typeof Activity>;

const AnyLive = History.extend({
  activity: Activity,
  /** The run that is checking whether the issue still applies. */
  relevance: Run.nullable(),
  /** Rounds of the agent's questions about this plan or attempt. */
  questionRounds: z.int(),
});

/** On a person's pull request: one `fix`, or looking after it until it ends. */
const PullJob = z.enum(["fix", "upkeep"]);
export type PullJob = z.infer<typeof PullJob>;

const Approval = z.object({
  rev: z.int(),
  by: z.string(),
  url: z.string().nullable(),
  plan: Plan,
  brief: Brief,
  architecture: z.string().nullable(),
  /** The words that shaped the plan. */
  feedback: texts,
  /** The rule that approved it, as it stood then. Absent if a person did. */
  rule: AutoApprove.optional(),
  job: PullJob.optional(),
});
export type Approval = z.infer<typeof Approval>;

const Ending = z.discriminatedUnion("how", [
  z.object({ how: z.enum(["merged", "deleted"]), at: z.string() }),
  z.object({ how: z.enum(["completed", "abandoned", "closed"]), at: z.string(), by: z.string() }),
  /** On a person's pull request: a `fix` is done, the pull request was closed, or the bot was unassigned. */
  z.object({ how: z.enum(["fixed", "pull_closed"]), at: z.string() }),
  z.object({ how: z.literal("released"), at: z.string(), by: z.string() }),
  /** Nothing was built: the item only had consultations, or its planner found that no change is called for. */
  z.object({ how: z.literal("answered"), at: z.string() }),
]);
export type Ending = z.infer<typeof Ending>;

export const Item = z.discriminatedUnion("kind", [
  /** No operator has assigned it. */
  variant("unstarted", { ...AnyItem.shape, issue: IssueSnapshot.nullable() }),
  variant("planning", {
    ...AnyLive.shape,
    step: z.enum(["architecture", "plan", "plan_review"]),
    /** The issue as the planner last read it. */
    brief: Brief,
    architecture: z.string().nullable(),
    /** The planner's latest plan, and the critic's objections to it. */
    draft: Plan.nullable(),
    objections: texts,
    reviewRounds: z.int(),
    /** The last plan that a person was shown. */
    previous: z.object({ rev: z.int(), plan: Plan }).nullable(),
    /** Words came that the planner at work has not read, so what it brings back is already out of date. */
    outdated: z.boolean(),
    /** The planner has read a text other than the one that an operator assigned. */
    reworded: z.literal(true).optional(),
    /** What the planner's runs share, until it has made its proposal. */
    memory: z.int().optional(),
  }),
  variant("building", { ...AnyLive.shape, approval: Approval, attempt: Attempt }),
  variant("finished", { ...History.shape, ending: Ending, approval: Approval.nullable() }),
]);
export type Item = z.infer<typeof Item>;

type Of<Kind> = Extract<Item, { kind: Kind }>;
export type Unstarted = Of<"unstarted">;
export type Planning = Of<"planning">;
export type Building = Of<"building">;
export type Finished = Of<"finished">;
export type Live = Planning | Building;
export type Started = Live | Finished;

type BuildingAt<Kind> = Omit<Building, "attempt"> & { attempt: Extract<Attempt, { kind: Kind }> };
export type BeforePull = BuildingAt<"unpublished">;
export type OnPull = BuildingAt<"published">;
