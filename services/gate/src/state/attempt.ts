// One try at one milestone, on one branch.
import { CheckResult, LeftOut, PullReading, variant, Work } from "@forgehand/shared/domain";
import { z } from "zod";
import { Search } from "./evidence.ts";

const texts = z.string().array();

/** An agent is to change the code. */
const WriteStep = variant("write", {
  role: z.enum(["implement", "repair"]),
  /** What has been kept so far. */
  work: Work.nullable(),
  /** What `retry` goes back to. */
  before: Work.nullable(),
  findings: texts,
  /** People's pushes have just been taken in. */
  caughtUp: z.literal(true).optional(),
});
export type WriteStep = z.infer<typeof WriteStep>;

const AnyStep = z.discriminatedUnion("kind", [
  WriteStep,
  variant("checks", { work: Work }),
  variant("publish", { work: Work, checks: CheckResult.array() }),
  /** The milestone is merged, and nothing is left over. */
  variant("done", {}),
]);
export type AnyStep = z.infer<typeof AnyStep>;

const StepBeforePull = z.discriminatedUnion("kind", [
  AnyStep,
  variant("start", {}),
  /** Takes over the commits of the attempt before, whose pull request was closed. */
  variant("carry", { work: Work, pull: z.int(), branch: z.string() }),
]);
export type StepBeforePull = z.infer<typeof StepBeforePull>;

/** Takes in people's pushes, or a merge that came first. `repair` holds the findings of a repair that is to follow. */
const UpdateStep = variant("update", { take: z.enum(["branch", "merge"]), work: Work, repair: texts.nullable() });
export type UpdateStep = z.infer<typeof UpdateStep>;

const StepOnPull = z.discriminatedUnion("kind", [
  AnyStep,
  UpdateStep,
  variant("review", { work: Work }),
  variant("merge", { work: Work }),
]);

const PullProgress = z.object({
  /** The last that Forgehand pushed, with what the agent said of it. */
  work: Work,
  lastSummaries: texts,
  /** The checks that it passed, and the description that the pull request opened with. Both are for the reviewer. */
  checks: CheckResult.array().optional(),
  description: z.string().optional(),
  /** A follow-up has been sent for pushing, so the branch may be ahead of what gets merged. */
  followed: z.boolean(),
  /** A push was stopped too late, perhaps, so `continue` may have asked for it a second time. */
  stoppedMidPush: z.boolean().optional(),
  /** Commits that were once the branch's tip. */
  superseded: texts,
  /** The last verdict, and the commit that it was on. It has `objections` if it was a BLOCK that still stands. */
  review: z.object({ cycle: z.int(), head: z.string().nullable(), objections: texts }),
  /** The owner has been asked to review it. */
  ready: z.boolean(),
  reading: PullReading.nullable(),
  /** The failed jobs and suspected conflicts that have been dealt with. */
  handled: texts,
  /** The question to git, still unanswered, of whether the pull request conflicts with its base. */
  probe: z.object({ request: z.int(), key: z.string() }).nullable(),
  /** For `work`. */
  evidence: Search.nullable().default(null),
});
export type PullProgress = z.infer<typeof PullProgress>;

const AnyAttempt = z.object({
  milestone: z.int(),
  number: z.int(),
  /** The milestone is merged, and this attempt is for a fix that came too late for it. */
  lateFix: z.boolean(),
  failedCycles: z.int(),
  /** What the agent said of each run since the last push. */
  summaries: texts,
  /** The work holds a commit with conflict markers, which squashing keeps off the forge. */
  conflicted: z.boolean(),
  /** The last commits that the path policy refused. From then on, the work is squashed. */
  refused: z.object({ work: Work, checks: CheckResult.array() }).nullable(),
  /** Unfinished work is on its parked branch. */
  parked: z.boolean(),
  /** What its agents made and its commits cannot hold. */
  leftOut: LeftOut.array(),
  /** What its writing runs share, from the first until a `retry`. */
  memory: z.int().optional(),
});

export const Attempt = z.discriminatedUnion("kind", [
  variant("unpublished", { ...AnyAttempt.shape, step: StepBeforePull }),
  /** `theirs`: the pull request and its branch are a person's. */
  variant("published", {
    ...AnyAttempt.shape,
    step: StepOnPull,
    pull: PullProgress,
    theirs: z.literal(true).optional(),
  }),
]);
export type Attempt = z.infer<typeof Attempt>;
