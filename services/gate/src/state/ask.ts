// What an item can ask a person.
import { CheckResult, CiFailure, Failure, Plan, Pull, variant, Violation } from "@forgehand/shared/domain";
import { z } from "zod";

const texts = z.string().array();
const because = <Cause extends string, Shape extends z.ZodRawShape>(cause: Cause, shape: Shape) =>
  z.object({ cause: z.literal(cause), ...shape });

/** The hosts that the run was kept from, if there were any. */
const refusedHosts = texts.optional();

const FailedChecks = variant("checks", { failed: CheckResult.array(), refusedHosts });
export type FailedChecks = z.infer<typeof FailedChecks>;

/** What sets off an automatic repair. */
const Trouble = z.discriminatedUnion("kind", [
  FailedChecks,
  variant("review", { objections: texts }),
  variant("ci", { failures: CiFailure.array() }),
  variant("conflict", { paths: texts }),
]);
export type Trouble = z.infer<typeof Trouble>;

export const Stop = z.object({ cause: z.enum(["stopped", "unassigned"]), by: z.string() });
export type Stop = z.infer<typeof Stop>;

const Proposal = z.discriminatedUnion("kind", [
  variant("architecture", { text: z.string() }),
  variant("plan", { plan: Plan, objections: texts }),
]);
export type Proposal = z.infer<typeof Proposal>;

const Start = variant("start", { milestone: z.int() });

const QuestionCause = z.discriminatedUnion("cause", [
  because("undescribed", {}),
  /** `pastLimit`: the agent had been told that its rounds were used up. */
  because("agent", { questions: texts, pastLimit: z.literal(true).optional() }),
  because("low_confidence", { summary: z.string(), confidence: z.number() }),
  because("unreadable", { reason: z.string() }),
  because("empty", { summary: z.string() }),
  because("cycle_limit", { trouble: Trouble }),
  because("refused_paths", { violations: Violation.array() }),
  because("refused_hosts", { trouble: FailedChecks }),
]);

const RecoveryCause = z.discriminatedUnion("cause", [
  Stop,
  because("failed", { failure: Failure, refusedHosts }),
  because("unpriced", { agent: z.string(), model: z.string() }),
  because("vanished", {}),
  because("expired", { rev: z.int() }),
  because("obstacle", { reason: z.string() }),
  because("push_refused", { reason: z.string() }),
]);

/** `displaced` was open when the pull request was closed, and is asked again if it is reopened. */
type ClosedPull = { cause: "closed_pull"; pull: Pull; displaced: Subject | null };
export type Question = { kind: "question" } & (z.infer<typeof QuestionCause> | ClosedPull);

type Interruptible = Proposal | z.infer<typeof Start> | Question;

export type Recovery = z.infer<typeof RecoveryCause> & {
  kind: "recovery";
  /** The ask that `continue` opens again, under a new rev. */
  interrupted: Interruptible | null;
  /** A stop came while this ask, which is about something else, was open. */
  stoppedSince?: true;
};

export type Subject = Interruptible | Recovery;

export const isProposal = (subject: Subject) => subject.kind === "plan" || subject.kind === "architecture";

const Interruptible: z.ZodType<Interruptible> = z.union([
  Proposal,
  Start,
  variant("question", {}).and(QuestionCause),
  variant("question", because("closed_pull", { pull: Pull, displaced: z.lazy(() => Subject).nullable() }).shape),
]);

export const Subject: z.ZodType<Subject> = z.union([
  Interruptible,
  variant("recovery", { interrupted: Interruptible.nullable(), stoppedSince: z.literal(true).optional() }).and(
    RecoveryCause,
  ),
]);

/** `url` is null until the ask has been posted. */
export const Ask = z.object({
  rev: z.int(),
  url: z.string().nullable(),
  subject: Subject,
  /** It does not expire before this time, because a message that may have answered it could not be read. */
  openUntil: z.string().optional(),
});
export type Ask = z.infer<typeof Ask>;
