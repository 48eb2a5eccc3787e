import type { EffectOf, Pull } from "@forgehand/shared/domain";
import { explain, Fault, isFault } from "@forgehand/shared/fault";
import { allInOrder } from "@forgehand/shared/promises";
import { happened } from "@forgehand/db";
import { testsIn } from "./changed-tests.ts";
import { cleanTitle } from "./clean.ts";
import { planReviewRequests } from "./code-owners.ts";
import { descriptionOf } from "./description.ts";
import { ensure, removeAll } from "./ensure.ts";
import { isUnrecorded, reportFound } from "./unrecorded-pulls.ts";
import { isPersonsPull, type Job, type Outcome } from "./job.ts";
import { preparePush } from "./push.ts";
import { outsideReviewerOf } from "./reviews.ts";
import { reportStaleWorkflows } from "./stale-workflows.ts";

type Publication = EffectOf<"pull.publish">;

async function published(job: Job, effect: Publication, pull: Pull): Promise<Outcome> {
  const { branch, base, work, draft } = effect;
  const outsideReviewer = await outsideReviewerOf(job, pull.number, work.head);
  const arrival = { outsideReviewer, tests: await testsIn(job, { base, work }) };
  const event = happened(`pull/${pull.number}/published`, { type: "pull.published", branch, pull, ...arrival });
  const requests = draft ? {} : await planReviewRequests(job, pull.number, effect);
  return { pull: { number: pull.number, branch }, events: [event], ...requests };
}

/** The one that people have been told about comes first, if there is one. The others are oldest first. */
async function findPulls(job: Job, { branch, since }: Publication): Promise<Pull[]> {
  const found = await job.remote.findPulls(branch, new Date(since));
  const pulls = found.filter(({ number }) => !isPersonsPull(job, number));
  if (pulls.length < 2) return pulls;
  const recorded = await job.context.db.pullRequest.findFirst({ where: { itemId: job.itemId, branch } });
  const known = pulls.find(({ number }) => number === recorded?.number);
  return known ? [known, ...pulls.filter((pull) => pull !== known)] : pulls;
}

async function createPull(job: Job, { branch, base, title, draft }: Publication, body: string): Promise<Pull> {
  const text = { title: cleanTitle(job.redact(title)), body: job.clean(body) };
  try {
    return await job.remote.createPull({ branch, base, draft, ...text });
  } catch (error) {
    if (!isFault(error, "forge_not_found") || (await job.remote.hasBranch(base))) throw error;
    throw new Fault("base_gone", `The base branch ${base} no longer exists.`);
  }
}

/** One pull request for the branch, ever. One that exists is adopted, whether it is open, closed or merged. */
async function ensurePull(job: Job, effect: Publication): Promise<Outcome> {
  let { body } = effect;
  // A first try all but surely pushes, so the work is judged during the lookup. That writes nothing.
  const { sentAt, withdrawnAt } = job.row;
  const early = sentAt || withdrawnAt || job.lease.failures > 0 ? null : preparePush(job, effect);
  const earlyIsOver = Promise.allSettled([early]);
  const pull = await ensure(job, {
    find: () => findPulls(job, effect).finally(() => earlyIsOver),
    async prepare() {
      const push = await (early ?? preparePush(job, effect));
      [, body] = await allInOrder([push(), descriptionOf(job, effect)]);
    },
    create: () =>
      createPull(job, effect, body).catch((error: unknown) => {
        throw isFault(error, "forge_refused") ? new Fault("pull_refused", explain(error)) : error;
      }),
  });
  if (!pull) return {};
  return (await isUnrecorded(job, effect, pull)) ? reportFound(job, effect, pull) : published(job, effect, pull);
}

export function publishPull(job: Job, effect: Publication): Promise<Outcome> {
  return ensurePull(job, effect).catch((error: unknown) => reportStaleWorkflows(job, effect, error));
}

export async function closeDuplicatePulls(job: Job, effect: Publication): Promise<Outcome> {
  const [kept, ...others] = await findPulls(job, effect);
  const extras = others.filter(({ state }) => state === "open");
  const closed = await removeAll(extras, ({ number }) => job.remote.closePull(number));
  // If the effect was withdrawn and its request landed after all, this is the first that the gate hears of it.
  return kept ? { ...(await published(job, effect, kept)), ...closed } : {};
}
