import { z } from "zod";

export const Milestone = z.object({ title: z.string(), description: z.string(), paths: z.string().array().optional() });
export type Milestone = z.infer<typeof Milestone>;

/** The planner's own account of a bug: a command and what it printed, or why it could not make the bug show. */
export const Reproduction = z.object({
  command: z.string().optional(),
  output: z.string().optional(),
  whyNot: z.string().optional(),
});
export type Reproduction = z.infer<typeof Reproduction>;

export const Plan = z.object({
  summary: z.string(),
  confidence: z.number().optional(),
  reproduction: Reproduction.optional(),
  milestones: Milestone.array(),
});
export type Plan = z.infer<typeof Plan>;

export const Finding = z.object({ text: z.string(), path: z.string().optional(), line: z.number().optional() });
export type Finding = z.infer<typeof Finding>;

/** A tally of tokens or dollars. JSON stores one that overflowed as null. */
const Tally = z.number().catch(Number.MAX_SAFE_INTEGER);

export const Usage = z.object({
  tokens: Tally,
  usd: Tally,
  /** Some of the tokens have no known price, so `usd` is only the least that they cost. */
  unpriced: z.literal(true).optional(),
});
export type Usage = z.infer<typeof Usage>;

/** A result as it is stored. Its bounds were checked when it came in, before secrets were masked in it. */
export const AgentResult = z.discriminatedUnion("status", [
  Plan.extend({ status: z.literal("plan") }),
  z.object({ status: z.literal("done"), summary: z.string() }),
  /** The executor has made links of the lines that its `summary` cites. */
  z.object({ status: z.literal("answer"), summary: z.string() }),
  z.object({
    status: z.literal("verdict"),
    verdict: z.enum(["SHIP", "BLOCK"]),
    summary: z.string().optional(),
    findings: Finding.array(),
  }),
  z.object({ status: z.literal("questions"), questions: z.string().array() }),
  z.object({ status: z.literal("reimage"), reason: z.string() }),
  z.object({
    status: z.literal("limited"),
    cause: z.enum(["quota", "overload"]).optional(),
    reason: z.string().optional(),
    retryAfterSeconds: z.number().optional(),
  }),
]);
export type AgentResult = z.infer<typeof AgentResult>;
export type Verdict = Extract<AgentResult, { status: "verdict" }>;

/** The longest wait that a `limited` result can ask for. */
export const MAX_RETRY_AFTER_SECONDS = 8 * 24 * 3600;
