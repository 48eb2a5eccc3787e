import { optional } from "./keys.ts";
import { count, label, listOf, section, text } from "./values.ts";

const glob = text("must be a glob, such as docs/**.").refine(
  (written) => !written.startsWith("!"),
  "cannot be negated. List the paths that may be changed.",
);
const paths = listOf(glob, 'must be a list of globs, such as ["docs/**"].').refine(
  (globs) => globs.length > 0,
  "must have at least one glob. Leave it out to allow any path.",
);

/** A rule with no condition would approve every plan, which a slip of the pen must not bring about. */
export const autoApprove = section({
  label: optional(label, "The issue must have this label, put there by an operator."),
  maxMilestones: optional(count, "The plan may have at most this many milestones."),
  paths: optional(paths, "Every milestone must name its paths, all within these globs. No other path is pushed."),
}).refine(
  (rule) => Object.values(rule).some((condition) => condition !== null),
  "needs at least one of label, maxMilestones and paths. Remove it to have every plan wait for a person.",
);
