// Whether a plan meets the project's `autoApprove` rule.
import type { Plan } from "@forgehand/shared/domain";
import { minimatch } from "minimatch";
import type { AutoApprove, Planning } from "./item.ts";
import { isEditedSince } from "./queries.ts";

/** Why a plan waits for a person. The first four are the rule's conditions, and the others hold for every rule. */
export type Miss =
  | { kind: "label"; label: string }
  | { kind: "milestones"; count: number; max: number }
  | { kind: "no_paths"; globs: string[] }
  | { kind: "other_paths"; globs: string[]; outside: string[] }
  | { kind: "objections" | "low_confidence" | "edited" | "restored" };

/** As the path policy reads globs. */
const OPTIONS = { dot: true, nonegate: true, nocomment: true, noext: true, platform: "linux" } as const;
/** Bounds the time that matching an agent's text can take. */
const MAX_GLOB_LENGTH = 200;

const bare = (glob: string) =>
  glob
    .normalize("NFC")
    .replace(/^\.?\//, "")
    .replace(/\/$/, "");

/**
 * Reads the plan's glob as if it were a file's name, which is right for all but contrived ones. This only picks the
 * plans worth building: the publisher holds each commit to the rule's own globs.
 */
function liesWithin(planned: string, ruled: string): boolean {
  const [path, glob] = [bare(planned), bare(ruled)];
  if (path.length > MAX_GLOB_LENGTH || path.split("/").includes("..")) return false;
  if (glob === "." || `${path}/`.startsWith(`${glob}/`)) return true;
  return minimatch(path, glob, OPTIONS) || minimatch(`${path}/`, `${glob}/**`, OPTIONS) || glob === `${path}/**`;
}

function pathMisses({ milestones }: Plan, globs: string[]): Miss[] {
  if (milestones.some(({ paths }) => !paths?.length)) return [{ kind: "no_paths", globs }];
  const planned = new Set(milestones.flatMap(({ paths }) => paths ?? []));
  const outside = [...planned].filter((path) => !globs.some((glob) => liesWithin(path, glob)));
  return outside.length > 0 ? [{ kind: "other_paths", globs, outside }] : [];
}

/** Empty when the rule approves the plan. */
export function missesOf(item: Planning, rule: AutoApprove, plan: Plan, objections: string[]): Miss[] {
  const { label, maxMilestones: max, paths } = rule;
  const count = plan.milestones.length;
  const misses: Miss[] = [];
  if (label !== null && !item.issue.operatorLabels?.includes(label.toLowerCase()))
    misses.push({ kind: "label", label });
  if (max !== null && count > max) misses.push({ kind: "milestones", count, max });
  if (paths) misses.push(...pathMisses(plan, paths));
  if (objections.length > 0) misses.push({ kind: "objections" });
  if ((plan.confidence ?? 1) < (item.policy.minConfidence ?? 0)) misses.push({ kind: "low_confidence" });
  // The issue's author need not be an operator, and could otherwise have any text built.
  if (item.reworded || isEditedSince(item, item.brief)) misses.push({ kind: "edited" });
  // Its rev may be taken already, and the plan would then be built without ever being posted.
  if (item.lostRev !== null) misses.push({ kind: "restored" });
  return misses;
}
