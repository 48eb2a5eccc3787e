import type { EffectOf, Finding } from "@forgehand/shared/domain";
import { type FaultCode, isFault } from "@forgehand/shared/fault";
import { digestOf, markerOf, type Review, sameLogin, withMarker } from "@forgehand/forges";
import { tryGit } from "@forgehand/git";
import { projectOf } from "@forgehand/db";
import { loginOf, planReviewRequests } from "./code-owners.ts";
import { ensure, removeAll } from "./ensure.ts";
import { byBot, isPersonsPull, type Job, type Outcome } from "./job.ts";
import { loadWork } from "./load-work.ts";
import { passOver } from "./refusals.ts";

type Posting = EffectOf<"review.post">;

const identityOf = (job: Job) => `review/${digestOf(job.row.key)}`;

async function findCopies(job: Job, number: number): Promise<Review[]> {
  const reviews = await byBot(job, await job.remote.listReviews(number));
  return reviews.filter(({ state, body }) => state !== "pending" && markerOf(body) === identityOf(job));
}

/** The findings that can stand at their lines. An agent may name one that does not exist, where no note would show. */
async function placeable(job: Job, effect: Posting): Promise<Finding[]> {
  if (!effect.findings.some(({ line }) => line)) return [];
  const { cache } = await loadWork(job, effect);
  const takesNote = await job.remote.findNotePlaces(effect.number);
  const placed: Finding[] = [];
  for (const finding of effect.findings) {
    const { path, line } = finding;
    if (!path || !line || !takesNote(path, line)) continue;
    const { ok, stdout } = await tryGit(cache, ["cat-file", "blob", `${effect.work.head}:${path}`]);
    if (ok && line <= stdout.replace(/\n$/, "").split("\n").length) placed.push(finding);
  }
  return placed;
}

function listItem({ path, line, text }: Finding): string {
  const place = path ? `\`${path.replaceAll("`", "'")}${line ? `:${line}` : ""}\`: ` : "";
  return `- ${place}${text.replaceAll("\n", "\n  ")}`;
}

function createReview(job: Job, effect: Posting, placed: Finding[]): Promise<Review> {
  const notes = placed.map(({ path = "", line = 0, text }) => ({ path, line, body: job.clean(text) }));
  const listed = effect.findings.filter((finding) => !placed.includes(finding)).map(listItem);
  const body = withMarker(identityOf(job), job.clean([effect.text, listed.join("\n")].filter(Boolean).join("\n\n")));
  return job.remote.createReview(effect.number, { commit: effect.work.head, body, notes });
}

/** The verdict goes on the pull request as a comment, each finding at its line where it has one. */
export async function postReview(job: Job, effect: Posting): Promise<Outcome> {
  if (!(await job.remote.findPull(effect.number))) return {};
  let placed: Finding[] = [];
  await ensure(job, {
    find: () => findCopies(job, effect.number),
    async prepare() {
      // If the notes are what the forge keeps choking on, or refuses, the findings still reach people in the body.
      if (job.lease.failures >= 3) return;
      const codes: FaultCode[] = ["forge_refused", "push_refused", "base_gone", "bad_bundle"];
      const unplaced = passOver(job, "The review's findings could not be put at their lines", codes);
      placed = (await placeable(job, effect).catch(unplaced)) ?? [];
    },
    create: () =>
      createReview(job, effect, placed).catch((error: unknown) => {
        if (placed.length === 0 || !isFault(error, "forge_refused")) throw error;
        return createReview(job, effect, []);
      }),
  });
  return {};
}

export async function removeDuplicateReviews(job: Job, { number }: Posting): Promise<Outcome> {
  const extras = (await job.remote.findPull(number)) ? (await findCopies(job, number)).slice(1) : [];
  return removeAll(extras, ({ id }) => job.remote.deleteReview(number, id));
}

/** Both requests are safe to repeat. The owner is also mentioned on the issue, so a refusal of the second hides nothing. */
export async function markReady(job: Job, { number, reviewer, change }: EffectOf<"pull.ready">): Promise<Outcome> {
  // Whether a person's pull request is ready is for its author to say.
  if (isPersonsPull(job, number) || (await job.remote.findPull(number))?.state !== "open") return {};
  const login = loginOf(job, reviewer);
  await job.remote.endDraft(number);
  const notAsked = passOver(job, "The forge would not ask for the review of the pull request", ["forge_refused"]);
  if (login) await job.remote.requestReview(number, login).catch(notAsked);
  return change ? planReviewRequests(job, number, change) : {};
}

/** A configured outside reviewer who has reviewed this commit, or has been asked to. */
export async function outsideReviewerOf(job: Job, number: number, head: string): Promise<string | undefined> {
  const { outsideReviewers = [] } = projectOf(job.context.config, job.repository) ?? {};
  const pull = outsideReviewers.length > 0 && (await job.remote.findPull(number));
  if (!pull) return undefined;
  const reviews = (await job.remote.listReviews(number)).filter(
    ({ commit, state }) => commit === head && state !== "dismissed",
  );
  const logins = [...pull.requestedReviewers, ...reviews.map(({ author }) => author)];
  return outsideReviewers.find((outside) => logins.some((login) => sameLogin(login, outside)));
}
