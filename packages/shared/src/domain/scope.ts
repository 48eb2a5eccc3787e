import { z } from "zod";

/** What a milestone's commits may touch, besides the project's own settings. */
export const Scope = z.object({
  /** The milestone's approved globs. Null when it has none. */
  paths: z.string().array().nullable(),
  /** The globs of the `autoApprove` rule that approved the plan. They bind beside `paths`. */
  rulePaths: z.string().array().optional(),
  /** Globs that an operator has allowed for this item. */
  allowed: z.string().array(),
});
export type Scope = z.infer<typeof Scope>;

/** A change that may not be pushed. */
export const Violation = z.object({
  path: z.string(),
  /** Follows the path in a sentence: "is protected", "holds a secret". */
  why: z.string(),
  /** Whether `allow` can let it through. A secret it cannot. */
  allowable: z.boolean(),
});
export type Violation = z.infer<typeof Violation>;
