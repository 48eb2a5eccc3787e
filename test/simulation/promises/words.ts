import { holds, holdsAll, isAncestor, phrasesIn, pullOf } from "../model/commits.ts";
import { isForAuthor, latestOwnRun, wordsTakenBy } from "../world.ts";
import { checkAllIsRead, checkAsksAreSingle } from "./at-rest.ts";

/** A message in chat is answered there, and the issue shows what it decided. */
function checkChatIsAnswered({ event, words, accepted, addressed }, must) {
  if (event.source?.channel !== "chat" || !words || words.means === "aside") return;
  const isResponse = ({ to, effect }) => to === "chat" && RESPONSES.includes(effect.type);
  must(addressed.some(isResponse), "a message in chat got no response there");
  // A request's own words are the description of its issue.
  if (words.line === "/ask") return;
  const isEcho = ({ to, effect }) => to === "usual" && effect.text?.includes(" in chat");
  must(!accepted || addressed.some(isEcho), "the issue does not show what was decided in chat");
}

export function said_once(must) {
  const announced = new Set();
  let status = null;
  return {
    onDecision(_, { all, addressed }) {
      const inChat = addressed
        .filter(({ to, effect }) => to === "chat" && effect.text)
        .map(({ effect }) => effect.text);
      must(new Set(inChat).size === inChat.length, "one decision said a thing twice in chat");
      for (const { text } of all("status.show")) {
        must(text !== status, "the status comment was rewritten as it was");
        status = text;
      }
      const comments = all("comment.post");
      must(new Set(comments.map(({ text }) => text)).size === comments.length, "one decision said a thing twice");
      // A reminder links to its rev and an announcement to its pull request, and a host is listed once.
      for (const { text } of comments.filter((each) =>
        /^A reminder|is ready for review|^A run tried to reach/.test(each.text),
      )) {
        must(!announced.has(text), `said again: ${text}`);
        announced.add(text);
      }
    },
    atRest(world) {
      checkAsksAreSingle(world, must);
      const { effects } = world.code.decide(world.item, { type: "issue.read", issue: world.snapshots.at(-1), at: "" });
      must(effects.length === 0, "reading an unchanged issue wrote something");
      const reading = world.forge.pulls.at(-1)?.reading;
      const again = reading ? world.code.decide(world.item, { type: "pull.read", reading, at: "" }).effects : [];
      must(again.length === 0, `reading an unchanged pull request wrote ${JSON.stringify(again)}`);
    },
  };
}

const NOBODYS = { people: [] };
const WRITERS = ["implement", "repair"];
const NO_COMMANDS = ["prose", "quote", "LGTM", "aprove", "hedge", "`approve`"];
const RESPONSES = ["message.acknowledge", "comment.post", "ask.post"];

export function nothing_lost(must) {
  let owed = [];
  /** Answers to a reviewer ask for no change, so they may reach a run as background. */
  const forReviewer = new Set();
  /** What an agent took while it ran, and saw to its end. */
  let taken = [];
  const sentToRuns = new Set();
  let kept = null;
  const globs = new Set();
  /** The run that was last when an operator ordered a fresh start. */
  let afresh = null;
  /** What people had pushed to a closed pull request when an operator said to go on from it. */
  let carried = NOBODYS;
  return {
    onDecision(world, turn) {
      const { story, commits } = world;
      const latest = latestOwnRun(world);
      const { event, words, effects, started, writing, published, ended, steered, answered, before } = turn;
      // A job on a person's pull request is what the operator says then, and takes nothing over from the last.
      if (story.job && !before.job) [owed, taken, kept] = [words ? [words.phrase] : [], [], null];
      const hasResponse = effects.some(({ type }) => RESPONSES.includes(type));
      const mayBeForAuthor = world.theirs && !words?.isAddressed && NO_COMMANDS.includes(words?.means);
      if (words && words.means !== "aside" && (hasResponse || !mayBeForAuthor)) {
        must(hasResponse, "a message got no response");
        const isRefusedFix = words.means === "fix" && turn.all("comment.post")[0]?.refusal;
        // A sign-off that MCP may not give is turned down whole, with its note.
        const isRefusedSignOff = event.restricted && turn.said("for a person to say");
        if (words.phrase && before.live && !isRefusedFix && !isRefusedSignOff) owed.push(words.phrase);
      }
      if (world.config.hasChat && world.config.hasProject) checkChatIsAnswered(turn, must);
      must(!turn.said("No change is called for") || owed.length === 0, `the planner answered without "${owed[0]}"`);
      if (answered?.kind === "question" && latest?.spec.role === "review") forReviewer.add(words.phrase);
      if (event.type === "pull.feedback" && before.live && !isForAuthor(world, event)) owed.push(event.text);
      for (const { run, message } of turn.all("run.send")) {
        must(run === latest.spec.number && WRITERS.includes(latest.spec.role), `run ${run} cannot be steered`);
        for (const phrase of phrasesIn([message.text])) {
          must(!sentToRuns.has(phrase), `"${phrase}" was sent twice`);
          sentToRuns.add(phrase);
        }
      }
      const isWriting = WRITERS.includes(latest?.spec.role) && !latest.ended && !latest.stopRequested;
      if (isWriting && words?.phrase && turn.all("message.acknowledge")[0]?.as === "noted")
        must(sentToRuns.has(words.phrase), `"${words.phrase}" was not sent to the run under way`);
      if (ended && ended === latest && ["done", "questions"].includes(event.outcome.result?.status)) {
        taken = phrasesIn(wordsTakenBy(ended));
        owed = owed.filter((phrase) => !taken.includes(phrase));
      }
      if (started?.task) {
        const { feedback: asked, settled = [] } = started.task;
        const feedback = [...asked, ...phrasesIn(settled).filter((phrase) => forReviewer.has(phrase))].join("\n");
        for (const phrase of owed) must(feedback.includes(phrase), `"${phrase}" did not reach the next run`);
        const known = phrasesIn([...asked, ...settled]);
        for (const phrase of taken) {
          must(known.indexOf(phrase) === known.lastIndexOf(phrase), `"${phrase}" reached the next run twice`);
          const isSameWork = started.from && holds(world, started.from.head, phrase);
          must(!isSameWork || known.includes(phrase), `the next run was not told of "${phrase}"`);
        }
        [owed, taken] = [[], []];
      }
      must(!published || owed.length === 0, `a pull request was asked for before "${owed[0]}" was worked in`);

      if (turn.allowed) globs.add(turn.allowed);
      if (event.violations?.every(({ path }) => globs.has(path))) {
        const objects = ({ spec, text }) =>
          /not pushed|may not be pushed/.test(spec?.task?.feedback.at(-1) ?? text ?? "");
        must(!effects.some(objects), "an `allow` was overlooked");
      }
      if (ended?.spec.role === "relevance" && !ended.stopRequested)
        must(turn.all("comment.post").length > 0, "`relevance` got no answer");
      if (event.outcome?.result?.status === "reimage" && event.work && ended === latest && !ended.stopRequested)
        must(turn.parked?.work.head === event.work.head, `${event.work.head} was not parked`);

      if (event.work && ended === latest && ended !== afresh) kept = event.work.head;
      const rejected = answered?.text.includes("pull request was closed") && words.means !== "continue";
      if (answered?.text.includes("pull request was closed") && !rejected) {
        const { people } = pullOf(world, Number(/\[#(\d+)\]/.exec(answered.text)[1]));
        carried = { people: [...carried.people, ...people], milestone: story.merged, approval: story.approval };
      }
      const overruled = turn.accepted && words.means === "accept";
      if (rejected || overruled || (steered && words?.means === "retry")) {
        kept = null;
        carried = NOBODYS;
        afresh = latest;
      }
      if (carried.milestone !== story.merged || carried.approval !== story.approval) carried = NOBODYS;
      for (const commit of published ? carried.people : [])
        must(isAncestor(world, commit, published.work.head), `${commit} stayed behind on a closed pull request`);
      // What a merge leaves behind is review_fixes_land's concern.
      if (commits.get(kept)?.milestone <= story.merged) kept = null;
      const origin = commits.get(kept);
      if (
        writing &&
        origin?.approvalRev === story.approval?.rev &&
        origin?.milestone === writing.task.milestone.number
      ) {
        must(writing.from && holdsAll(world, writing.from.head, kept), `${kept} was dropped`);
      }
      const sent = (published ?? turn.pushed)?.work.head;
      must(!sent || !kept || holdsAll(world, sent, kept), `${kept} was left out of the pull request`);
    },
    atRest: (world) => checkAllIsRead(world, must),
  };
}
