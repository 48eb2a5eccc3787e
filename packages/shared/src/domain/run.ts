import { z } from "zod";
import { AgentResult, Milestone, Plan, Usage } from "./agent-result.ts";
import { Evidence } from "./evidence.ts";
import { Brief } from "./issue.ts";
import { ROLES } from "./roles.ts";

/** Commits that an agent made on top of `base`. Their bundle is in the Bundle table, under `head`. */
export const Work = z.object({
  base: z.string(),
  head: z.string(),
  /** False when the commits, taken together, leave the tree as it was at `base`. */
  changed: z.boolean(),
  /** The commit of a pull request that they build on, if there is one. The forge has it, and it is never rewritten. */
  onto: z.string().optional(),
});
export type Work = z.infer<typeof Work>;

/** For a run that is to start at this very commit of the base branch. It needs no bundle. */
export const noWorkOn = (base: string): Work => ({ base, head: base, changed: false });

/** A pull request's head, as the forge has it. It needs no bundle, and a run that starts there finds its real base. */
export const workOnForge = (head: string): Work => ({ base: head, head, changed: true, onto: head });

export const isForgeHead = ({ base, head, changed, onto }: Work) => changed && base === head && onto === head;

/** One of the project's checks. */
export const CheckResult = z.object({
  command: z.string(),
  exitCode: z.number(),
  /** The end of its output. */
  excerpt: z.string(),
  /** Names the limit that ended it, as a sentence. */
  timedOut: z.string().optional(),
});
export type CheckResult = z.infer<typeof CheckResult>;

/** Everything that an agent is told. */
const Task = z.object({
  brief: Brief,
  /** Operators' messages, answers to questions, a critic's objections and failed checks, oldest first. */
  feedback: z.string().array(),
  /** How many of `feedback`, from the first, an earlier run has dealt with. */
  dealtWith: z.int().optional(),
  /** Operators' words about this milestone that have had their answer. */
  settled: z.string().array().optional(),
  /** The approved architecture; in the architecture role, the previous proposal. */
  architecture: z.string().nullable(),
  /** In the plan role, the previous proposal; in plan review, the draft; afterwards, the approved plan. */
  plan: Plan.nullable(),
  milestone: Milestone.extend({ number: z.int() }).nullable(),
  /** Titles of this item's milestones that have been merged. */
  merged: z.string().array(),
  /** False once the rounds of questions are used up: the agent must go on, and state its assumptions. */
  mayAsk: z.boolean(),
  /** In the answer role. `earlier` are the item's questions that have had their answer, oldest first. */
  question: z
    .object({ text: z.string(), earlier: z.object({ question: z.string(), answer: z.string() }).array() })
    .optional(),
  /** In the review role. `since` is the commit that was reviewed before this one. */
  review: z
    .object({
      cycle: z.int(),
      since: z.string().nullable(),
      description: z.string().optional(),
      /** What the author said of the commit, if it was pushed after the pull request opened. */
      reply: z.string().optional(),
      checks: CheckResult.array().optional(),
      evidence: Evidence.optional(),
    })
    .optional(),
});
export type Task = z.infer<typeof Task>;

const AnyRun = z.object({
  /** Counts from 1 within the item. */
  number: z.int(),
  /** The run starts at the tip of this branch, unless there is work to go on from. */
  base: z.string(),
  from: Work.nullable(),
  /** Hosts that an operator has let this item's runs reach, beside those of the project's `network`. */
  allowedHosts: z.string().array().optional(),
});

const AgentRun = z.object({
  role: z.enum(ROLES),
  task: Task,
  /** It was asked for beside the item's own work, and is no step of that, whatever its role. */
  isSideRun: z.literal(true).optional(),
  /** The work is to come back as one commit, so that nothing of the commits before it can reach the forge. */
  squash: z.literal(true).optional(),
  /** An agent's runs with the same number hand its state folder on. Without one, that starts empty and is not kept. */
  memory: z.int().optional(),
});
export type AgentRun = z.infer<typeof AgentRun>;

export const RunSpec = z.discriminatedUnion("role", [
  AnyRun.extend(AgentRun.shape),
  AnyRun.extend({
    role: z.literal("checks"),
    /** The test files that this change touches are put in the checkout, as it left them. Nothing else of it is. */
    tests: Work.pick({ base: true, head: true }).optional(),
    /** It gathers evidence beside the item's own run, and gives up its slot to any other run. */
    isSideRun: z.literal(true).optional(),
  }),
]);
export type RunSpec = z.infer<typeof RunSpec>;

/** An operator's words for a writing run that is queued or under way. */
export const RunMessage = z.object({ id: z.string(), from: z.string(), text: z.string() });
export type RunMessage = z.infer<typeof RunMessage>;

export const Failure = z.object({
  exitCode: z.number().nullable(),
  headline: z.string(),
  excerpt: z.string(),
  endedAt: z.string(),
});
export type Failure = z.infer<typeof Failure>;

/** Something that an agent made and that its commits cannot hold. `why` follows the path in a sentence. */
export const LeftOut = z.object({ path: z.string(), why: z.string() });
export type LeftOut = z.infer<typeof LeftOut>;

/** A part of the repository that a run's checkout lacks, such as a submodule. `why` follows the path in a sentence. */
export const Lacking = z.object({ path: z.string(), why: z.string() });
export type Lacking = z.infer<typeof Lacking>;

/** What a run is doing other than its agent's work. `shared_install`: it waits for another run's `install`. */
export const RunStep = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["checkout", "shared_install"]) }),
  z.object({ kind: z.enum(["install", "setup", "check"]), command: z.string(), number: z.int(), of: z.int() }),
]);
export type RunStep = z.infer<typeof RunStep>;

/** Why the gateway would spend no more on a run. `amount` is the limit as it stood then. */
export const SpendLimit = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["itemUsd", "itemTokens", "dailyUsd"]), amount: z.number() }),
  /** A limit in dollars applies, and the model has no known price. The model's name is the run's own word. */
  z.object({ kind: z.literal("unpriced"), agent: z.string(), model: z.string() }),
]);
export type SpendLimit = z.infer<typeof SpendLimit>;

const RunOutcome = z.discriminatedUnion("kind", [
  /** The agent gave a result that is valid for its role. */
  z.object({ kind: z.literal("result"), result: AgentResult }),
  /** Every check ran to its end, whether or not it passed. */
  z.object({ kind: z.literal("checked"), checks: CheckResult.array() }),
  /** The agent exited 0 and its result is missing or invalid. */
  z.object({ kind: z.literal("unreadable"), reason: z.string() }),
  /** It could not start, exited with an error or passed a limit. */
  z.object({ kind: z.literal("failed"), failure: Failure }),
  /** The agent's provider refused its key or login. */
  z.object({ kind: z.literal("login_expired"), reason: z.string() }),
  /** No agent was started, because of something in the repository. The reason gives the remedy. */
  // No run ends so any more, but stored events have it.
  z.object({ kind: z.literal("unworkable"), reason: z.string() }),
  /** The gateway refused its requests, and it was stopped. */
  z.object({ kind: z.literal("over_budget"), limit: SpendLimit }),
  z.object({ kind: z.literal("stopped") }),
  /** Its processes are gone and left no exit code, as after a reboot. */
  z.object({ kind: z.literal("vanished") }),
]);
export type RunOutcome = z.infer<typeof RunOutcome>;

export const RunEnd = z.object({
  run: z.int(),
  role: z.enum([...ROLES, "checks"]),
  outcome: RunOutcome,
  /** What a writing run leaves, however it ended, the work it went on from included. Null without commits. */
  work: Work.nullable(),
  leftOut: LeftOut.array().optional(),
  lacking: Lacking.array().optional(),
  /** The hosts that it was kept from, oldest first, each as `allow host` takes it. The run chose these names. */
  refusedHosts: z.string().array().optional(),
  /** The ids of the messages that its agent took. */
  read: z.string().array().optional(),
  /** Null when no agent was started. */
  usage: Usage.nullable(),
  /** The outcome blocks the VM or pauses the agent, and another run's had done so first. */
  alreadyHeld: z.boolean().optional(),
  /** The agent was seen at work, though `usage` may not show it. */
  hasWorked: z.boolean().optional(),
});
export type RunEnd = z.infer<typeof RunEnd>;

export const isLimited = (outcome: RunOutcome) => outcome.kind === "result" && outcome.result.status === "limited";

/**
 * What a run adds to the spend. One that was turned away before it had done anything is no run. One that met a limit
 * always counts: the next may start with nobody's word, so `itemRuns` has to bound them.
 */
export function countedUsage({ outcome, usage, hasWorked }: RunEnd): Usage | null {
  const lacksPrice = outcome.kind === "over_budget" && outcome.limit.kind === "unpriced";
  const wasRefused = isLimited(outcome) || outcome.kind === "login_expired" || lacksPrice;
  return wasRefused && !hasWorked && !usage?.tokens && !usage?.usd ? null : usage;
}
