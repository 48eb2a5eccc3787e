// An idle poll may cost five requests. The feed takes one, so the reads of what it does not list share the other four.
import type { Hint, Repository, Tx } from "@forgehand/db";
import { watchedBranches } from "./merges.ts";
import { leastRecentlySynced, nextExpectingCi, nextOpenPull, type OpenPull } from "./unlisted-changes.ts";

/** At least one in this many turns of the pull requests looks the repository up, in case another has taken its name. */
const LOOK_UP_EVERY = 3;
/** A base branch is looked at for this many turns, and then the next. */
const TURNS_PER_BRANCH = 2 * LOOK_UP_EVERY;
const POLLS_COUNTED = 2 * TURNS_PER_BRANCH * 1_000_000;

/**
 * Looking the repository up costs one request, and one more with its labels. The tip of `branch` costs one, a pull
 * request two, and the sync for a hint up to four.
 */
export type PollPlan = { looksUp: boolean; pulls: OpenPull[]; hints: Hint[]; branch?: string };

export const nextPolls = ({ polls }: Repository) => (polls + 1) % POLLS_COUNTED;

/** One poll looks at pull requests, and the next syncs the comments of the item that has gone longest without a sync. */
export async function planPoll(tx: Tx, repository: Repository, readsLabels: boolean): Promise<PollPlan> {
  const { id, polls } = repository;
  if (polls % 2 === 1) return { looksUp: false, pulls: [], hints: await leastRecentlySynced(tx, id) };

  const round = polls / 2;
  const pulls = await nextOpenPull(tx, id, round);
  if (round % LOOK_UP_EVERY !== 0) {
    const expecting = await nextExpectingCi(tx, id, round - Math.ceil(round / LOOK_UP_EVERY));
    pulls.push(...expecting.filter(({ issue }) => issue !== pulls[0]?.issue));
  }
  if (pulls.length === 2) return { looksUp: false, pulls, hints: [] };

  const branches = (await watchedBranches(tx, repository)).sort();
  const branch = branches[Math.floor(round / TURNS_PER_BRANCH) % branches.length];
  if (!branch || !readsLabels || pulls.length === 0) return { looksUp: true, pulls, hints: [], branch };
  // There is no room for both, so the branch takes the place of one look-up.
  const looksUp = round % TURNS_PER_BRANCH !== LOOK_UP_EVERY;
  return { looksUp, pulls, hints: [], branch: looksUp ? undefined : branch };
}
