import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { apiOf } from "../support/issue.ts";
import { identityOf, revOf } from "./checker.ts";

/**
 * Opens an issue and sees it through, going only by what the forge shows. `habits` may have `revises`, `approvesLate`,
 * `approvesTwice`, `addsNote`, `givesFeedback` and `addsLastWord`. It gives up when `signal` aborts.
 */
export async function playOperator(world, home, habits, signal, lookEveryMs = 600) {
  const issue = await world.assignedIssue({}, "operator", home);
  const api = apiOf("operator");
  const repo = `/repos/${home.repository.fullName}`;
  const life = { home, number: issue.number, notes: [], recoveries: [] };
  const handled = new Set();
  let feedback = null;

  function note() {
    life.notes.push(`note-${randomBytes(4).toString("hex")}`);
    return `Please keep ${life.notes.at(-1)} in mind.`;
  }

  async function answer(ask, rev) {
    if (!ask.body.includes("### Plan (")) {
      life.recoveries.push(ask.body);
      await issue.say("continue");
    } else if (habits.revises && rev === 1) {
      await issue.say(`revise ${note()}`);
      if (habits.approvesLate) await issue.say("approve", "colleague");
    } else {
      await Promise.all([issue.say("approve"), habits.approvesTwice && issue.say("approve", "colleague")]);
      if (habits.addsNote) await issue.say(note());
    }
  }

  /** False while there is something to wait for. */
  async function merge(number) {
    if (habits.givesFeedback && !feedback) {
      const seen = (await issue.botComments(number)).length;
      await api.post(`${repo}/pulls/${number}/reviews`, { event: "REQUEST_CHANGES", body: note() });
      feedback = { number, seen };
    }
    if (feedback?.number === number && (await issue.botComments(number)).length === feedback.seen) return false;
    if (habits.addsLastWord && !handled.has("last word")) {
      handled.add("last word");
      await issue.say(note());
    }
    try {
      await api.post(`${repo}/pulls/${number}/merge`, { Do: "merge" });
      return true;
    } catch (error) {
      // It is a draft, Gitea is still checking it, or a branch moved during the merge.
      if (![405, 409].includes(error.status)) throw error;
      return false;
    }
  }

  while (!signal.aborted) {
    const comments = await issue.botComments();
    if (comments.some((each) => identityOf(each) === "status" && each.body.includes("**Done.**"))) break;
    for (const comment of comments.filter((each) => !handled.has(identityOf(each)))) {
      const rev = revOf({ ...comment, byBot: true });
      const ready = /Pull request \[#(\d+)\]\S+ is ready for review/.exec(comment.body)?.[1];
      const unblock = /`(vm ready \w+)`/.exec(comment.body)?.[1];
      if (identityOf(comment) === "status") continue;
      if (rev) await answer(comment, rev);
      else if (ready && !(await merge(ready))) continue;
      else if (unblock) {
        life.recoveries.push(comment.body);
        await issue.say(unblock);
      }
      handled.add(identityOf(comment));
    }
    await sleep(lookEveryMs);
  }
  return life;
}
