import { kindOf } from "@forgehand/config";
import { sameLogin } from "@forgehand/forges";
import { findCodeOwners } from "@forgehand/forges/conventions";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import type { ReviewRequestEffect, Work } from "@forgehand/shared/domain";
import type { Job, Outcome } from "./job.ts";
import { cacheWith } from "./load-work.ts";
import { passOver } from "./refusals.ts";

const MAX_REQUESTS = 30;

type Ready = { base: string; work: Work; reviewer?: string };

export const loginOf = ({ context, repository }: Job, operator: string) =>
  context.config.operators.get(operator)?.accounts.get(repository.forge);

/**
 * For a pull request that has become ready for people. The requests are an effect of their own, so that they are tried
 * again without holding up the news of the pull request. `reviewer` is an operator to be asked with the code owners.
 */
export async function planReviewRequests(job: Job, number: number, ready: Ready): Promise<Outcome> {
  const owners = await codeOwnersOf(job, ready);
  const login = ready.reviewer && loginOf(job, ready.reviewer);
  const reviewers = [...new Set(login ? [login.toLowerCase(), ...owners] : owners)].slice(0, MAX_REQUESTS);
  if (reviewers.length === 0) return {};
  return { effects: [{ key: `${job.row.key}/reviewers`, effect: { type: "review.request", number, reviewers } }] };
}

async function codeOwnersOf(job: Job, ready: Ready): Promise<string[]> {
  try {
    return await findCodeOwners(kindOf(FORGE_KINDS, job.forge.config), await cacheWith(job, ready), ready.work);
  } catch (err) {
    job.log.warn({ err }, "The code owners could not be listed");
    return [];
  }
}

/** One request for each, since a forge refuses a whole list for one name that it does not know. Safe to repeat. */
export async function requestReviews(job: Job, { number, reviewers }: ReviewRequestEffect): Promise<Outcome> {
  const { remote, forge, repository } = job;
  const pull = await remote.findPull(number);
  if (pull?.state !== "open") return {};
  const reviews = await remote.listReviews(number);
  const skipped = [await forge.bot(), ...pull.requestedReviewers, ...reviews.map(({ author }) => author)];
  const [organisation = ""] = repository.fullName.split("/");
  for (const reviewer of reviewers.filter((each) => !skipped.some((login) => sameLogin(login, each)))) {
    const [name = "", team] = reviewer.split("/");
    const notAsked = passOver(job, `The forge would not ask ${reviewer} for a review`);
    if (!team) await remote.requestReview(number, name).catch(notAsked);
    // The forge would take another organisation's team for the one of that name here.
    else if (sameLogin(name, organisation)) await remote.requestTeamReview(number, team).catch(notAsked);
  }
  return {};
}
