import type { EffectOf } from "@forgehand/shared/domain";
import { sameLogin } from "@forgehand/forges";
import { postComment } from "./comments.ts";
import { ensure } from "./ensure.ts";
import { isPersonsPull, type Job, type Outcome, report } from "./job.ts";
import { passOver } from "./refusals.ts";

/** How far the forge's clock is allowed to lag behind the database's. */
const CLOCK_SLACK_MS = 60_000;

/** Closes one of the item's pull requests with a note, unless a person got there first. Its branch stays. */
export async function closePull(job: Job, effect: EffectOf<"pull.close">): Promise<Outcome> {
  const { number } = effect;
  if (isPersonsPull(job, number)) return {};
  const found = await job.remote.findPull(number);
  const closed = (state: "merged" | "closed") => report(job, "closed", { type: "pull.changed", number, state });
  if (found?.state !== "open") return closed(found?.state ?? "closed");
  // Closing does not need its note, and the issue gives the same reason.
  const unnoted = passOver(job, "The forge would not take the note on a pull request that is being closed");
  const noted = await postComment(job, effect).catch(unnoted);
  await job.remote.closePull(number);
  return { ...noted, ...closed("closed") };
}

/** An issue that a person reopened after an unrecorded closing is not closed again. */
async function closedByEarlierTry({ row, forge, remote, issue }: Job): Promise<boolean> {
  if (!row.sentAt) return false;
  const bot = await forge.bot();
  const since = row.createdAt.getTime() - CLOCK_SLACK_MS;
  const timeline = (await remote.findTimeline(issue)) ?? [];
  return timeline.some(
    (entry) => entry.kind === "closed" && sameLogin(entry.actor, bot) && Date.parse(entry.at) >= since,
  );
}

export async function closeIssue(job: Job): Promise<Outcome> {
  async function isToClose() {
    const issue = await job.remote.findIssue(job.issue);
    // The same request would close a person's pull request.
    return issue?.open && !issue.isPull && !(await closedByEarlierTry(job));
  }
  await ensure(job, {
    find: async () => ((await isToClose()) ? [] : null),
    create: () => job.remote.closeIssue(job.issue),
  });
  return {};
}
