import { phrasesIn } from "../model/commits.ts";
import { isConsultation, runsUnderWay } from "../world.ts";

const HOUR_MS = 3_600_000;
const MAX_REPLIES = 10;
const REPORT = /^I did not (answer|review)/;

const isFromOthers = ({ type, operator }) => type === "mention" || operator === null;

export function only_operators_start_runs(must) {
  let issue = null;
  return {
    onDecision(_, { event, effects, isReconfigured, isFromRemoved, all }) {
      must(!isFromRemoved, "somebody who is an operator no more was taken for one");
      const withoutThread = (each) => JSON.stringify({ ...each, brief: { ...each?.brief, thread: null } });
      const isComment = event.type === "issue.read" && withoutThread(event.issue) === withoutThread(issue);
      if (event.type === "issue.read") issue = event.issue;
      const act = effects.find(({ type }) => type !== "comment.post" && type !== "status.show");
      // What a change of the configuration allows begins at the next event, whoever caused that.
      must(
        isReconfigured || !(act && (isComment || isFromOthers(event))),
        `somebody who is no operator caused ${act?.type}`,
      );
      for (const { spec } of all("run.start")) {
        must(!spec.task?.feedback.some((text) => text.includes("also fails")), "a writer's comment became an order");
        const [given, written] = [spec.task?.brief, issue.brief].map((brief) => brief?.thread?.comments.length);
        must(spec.role !== "plan" || given === written, `the planner got ${given} of ${written} comments`);
      }
    },
  };
}

/** `nothing_lost` holds that every other message gets a response. */
export function one_answer_each(must) {
  let repliedAt = [];
  return {
    onDecision(_, { event, words, all }) {
      const acknowledged = all("message.acknowledge").length;
      must(acknowledged <= 1, "a message was acknowledged twice");
      const replies = all("comment.post").filter(({ text, replyTo }) => replyTo && !REPORT.test(text));
      if (words?.isAddressed && words.means !== "prose")
        must(acknowledged + replies.length === 1, `"${words.line}" got ${acknowledged + replies.length} answers`);
      if (event.type !== "mention") return;
      const now = Date.parse(event.at);
      repliedAt = repliedAt.filter((at) => at > now - HOUR_MS);
      const due = repliedAt.length < MAX_REPLIES ? 1 : 0;
      must(replies.length === due, `a writer got ${replies.length} answers, after ${repliedAt.length} in the hour`);
      must(!due || replies[0].replyTo.commentId === event.source.commentId, "a writer was answered elsewhere");
      if (due) repliedAt.push(now);
    },
  };
}

export function consultations_end(must) {
  const questions = new Set<string>();
  let reviews = 0;
  /** The requested reviews that went with an ending which made them pointless. */
  const excused = new Set();
  return {
    onDecision(world, { event, words, accepted, before, consultation, consulted, said, all }) {
      const isFollowUp = words?.isAddressed && words.means === "prose" && !before.live;
      if (accepted && (words.means === "ask" || isFollowUp)) questions.add(words.question ?? words.phrase);
      if ((accepted && words.means === "review") || (event.operator && said("asked for my review"))) reviews++;

      for (const { text } of all("comment.post")) {
        if (text.startsWith("I did not review")) must(reviews-- > 0, "a review that nobody awaited was given up");
        if (!text.startsWith("### Answer") && !text.startsWith("I did not answer")) continue;
        must(questions.delete(phrasesIn([text])[0]), `no question waited for this: ${text}`);
        must(!text.startsWith("###") || text.includes(`The answer of run ${event.run}.`), "no run gave this answer");
      }
      if (consulted && all("review.post").length > 0) must(reviews-- > 0, "a review was posted unasked");
      if (consultation?.role === "review") must(reviews > 0, "a review began unasked");
      if (consultation?.role === "answer")
        must(questions.has(phrasesIn([consultation.task.question.text])[0]), "a run answers what nobody asked");

      const isCalledOff = ["abandon", "complete"].includes(words?.means) || /^issue\.(closed|deleted)/.test(event.type);
      if (isCalledOff || all("status.show")[0]?.text.includes("because the pull request was closed"))
        for (const row of world.outbox) if (row.isRequested && all("upkeep.withdraw").length > 0) excused.add(row);
    },
    afterStep: (world) => must(runsUnderWay(world).filter(isConsultation).length <= 1, "two run at once"),
    atRest(world) {
      const lost = world.outbox.find((row) => row.isRequested && row.withdrawn && !excused.has(row));
      must(!lost, "a review that was asked for was taken back unsent");
      const isHeld = runsUnderWay(world).some((run) => isConsultation(run) && run.heldBy);
      must(isHeld || questions.size + reviews === 0, `nothing came of ${[...questions][0] ?? "a review"}`);
    },
  };
}
