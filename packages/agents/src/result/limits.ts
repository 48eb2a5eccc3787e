// The bounds that an agent's result must keep to when it comes in.
import { type AgentResult, MAX_RETRY_AFTER_SECONDS, type Usage } from "@forgehand/shared/domain";
import { cutMiddle } from "@forgehand/shared/text";
import { z } from "zod";

export type Status = AgentResult["status"];

const prose = (maxLength: number) => z.string().trim().min(1).max(maxLength);

const milestone = z.object({
  title: prose(200),
  description: z.string().trim().max(20_000),
  paths: z.array(prose(500)).max(100).optional(),
});

/** A command can print any amount, and that is no reason to refuse a plan. */
const excerpt = z
  .string()
  .overwrite((text) => cutMiddle(text.replace(/^\n+/, "").trimEnd(), 4_000))
  .optional();

/** One with nothing in it is how a model that must fill in every field leaves it out. */
const reproduction = z
  .object({ command: excerpt, output: excerpt, whyNot: excerpt })
  .check(({ value, issues }) => {
    if (value.output && !value.command && !value.whyNot)
      issues.push({ code: "custom", path: ["command"], input: undefined });
  })
  .transform((given) => (given.command || given.whyNot ? given : undefined));

const finding = z.object({
  text: prose(10_000),
  path: prose(1_000).optional(),
  line: z.number().int().min(1).max(100_000_000).optional(),
});

/** Far above any real run's, and small enough for sums of them to stay exact. */
const MAX_RUN_TOKENS = 1e10;
const MAX_RUN_USD = 1e5;

/** A figure that is too large counts as the largest, so that it still meets the limits on spending. */
export function boundedUsage({ tokens, usd }: { tokens?: unknown; usd?: unknown }): Usage {
  const upTo = (max: number, given: unknown) => (typeof given === "number" && given > 0 ? Math.min(given, max) : 0);
  return { tokens: Math.round(upTo(MAX_RUN_TOKENS, tokens)), usd: Number(upTo(MAX_RUN_USD, usd).toFixed(9)) };
}

/** Each form that an agent's result can take, by its `status`. Any of them may also carry `usage`. */
export const resultSchemas = {
  plan: z.object({
    status: z.literal("plan"),
    summary: prose(20_000),
    confidence: z.number().min(0).max(1).optional(),
    reproduction: reproduction.optional(),
    milestones: z.array(milestone).min(1).max(30),
  }),
  done: z.object({ status: z.literal("done"), summary: z.string().trim().max(50_000) }),
  answer: z.object({ status: z.literal("answer"), summary: prose(20_000) }),
  verdict: z.object({
    status: z.literal("verdict"),
    verdict: z.enum(["SHIP", "BLOCK"]),
    summary: z.string().trim().max(20_000).optional(),
    findings: z.array(finding).max(100).default([]),
  }),
  questions: z.object({ status: z.literal("questions"), questions: z.array(prose(5_000)).min(1).max(10) }),
  reimage: z.object({ status: z.literal("reimage"), reason: prose(5_000) }),
  limited: z.object({
    status: z.literal("limited"),
    cause: z.enum(["quota", "overload"]).optional(),
    reason: z.string().trim().max(5_000).optional(),
    retryAfterSeconds: z
      .number()
      .nonnegative()
      .overwrite((seconds) => Math.min(seconds, MAX_RETRY_AFTER_SECONDS))
      .optional(),
  }),
} satisfies Record<Status, z.ZodType<AgentResult>>;
