// One budget of requests for each poll of a forge, shared by the checks for what its feed omits.
import { z } from "zod";
import type { Hint } from "@forgehand/db";
import type { OpenPull } from "./unlisted-changes.ts";

const MAX_BUDGET = 16;
const BUDGET_PER_REPOSITORY = 4;

/** What is waiting for each kind of check, the next first. The last two are ids of repositories to read. */
export type Checks = {
  expectingCi: OpenPull[];
  openPulls: OpenPull[];
  comments: Hint[];
  heldUp: number[];
  repositories: number[];
};

/** The most requests that each takes when it finds nothing new. */
const COSTS = { expectingCi: 2, openPulls: 2, comments: 4, heldUp: 4, repositories: 4 };
/** Pull requests get half of the budget, and those whose CI is expected are in both of their lists. */
const ORDER = ["expectingCi", "openPulls", "comments", "expectingCi", "openPulls", "repositories", "heldUp"] as const;
export const MAX_CHECKS_OF_A_KIND = MAX_BUDGET / Math.min(...Object.values(COSTS));

const lastRead = z.object({ repositoryId: z.int(), number: z.int() }).default({ repositoryId: 0, number: 0 });
/** Where the last poll left off: in `ORDER`, and in each list of pull requests. */
export const Rotation = z.object({ step: z.int().default(0), expectingCi: lastRead, openPulls: lastRead });
export type Rotation = z.infer<typeof Rotation>;

export type PollPlan = { pulls: OpenPull[]; hints: Hint[]; repositories: number[]; rotation: Rotation };

export const budgetFor = (repositories: number) => Math.min(repositories * BUDGET_PER_REPOSITORY, MAX_BUDGET);

/** The kinds take turns. One with nothing to check passes, and one that no longer fits goes first in the next poll. */
export function planPoll(budget: number, from: Rotation, checks: Checks): PollPlan {
  const waiting = structuredClone(checks);
  const plan: PollPlan = { pulls: [], hints: [], repositories: [], rotation: { ...from } };

  /** False if it is in the plan already, and so costs nothing. */
  function take(kind: keyof Checks): boolean {
    if (kind === "comments") return plan.hints.push(...waiting.comments.splice(0, 1)) > 0;
    if (kind === "heldUp" || kind === "repositories") {
      const id = waiting[kind].shift();
      return id !== undefined && !plan.repositories.includes(id) && plan.repositories.push(id) > 0;
    }
    const pull = waiting[kind].shift();
    if (!pull) return false;
    const { repositoryId, number } = pull;
    plan.rotation[kind] = { repositoryId, number };
    const isPlanned = plan.pulls.some((each) => each.repositoryId === repositoryId && each.number === number);
    return !isPlanned && plan.pulls.push(pull) > 0;
  }

  let left = budget;
  while (ORDER.some((kind) => waiting[kind].length > 0)) {
    const kind = ORDER[plan.rotation.step];
    if (kind && waiting[kind].length > 0) {
      if (COSTS[kind] > left) break;
      if (take(kind)) left -= COSTS[kind];
    }
    plan.rotation.step = (plan.rotation.step + 1) % ORDER.length;
  }
  return plan;
}
