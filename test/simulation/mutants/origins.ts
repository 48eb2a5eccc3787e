// Gates that break a promise on people's pull requests, questions, reviews and requests.
import { changing, forgetting, gates, misreading, rewriting, without } from "./breaking.ts";

const adding = (effect, when) => rewriting((effects, item, event) => (when(event) ? [...effects, effect] : effects));
const isPush = ({ type }) => type === "work.pushed";
const leavingUnsaid = (phrase) => rewriting((effects) => effects.filter(({ text }) => !text?.startsWith(phrase)));

const BROKEN = [
  ["their_pull_stays_theirs", "closes it", adding({ type: "pull.close", number: 7 }, isPush), "pull"],
  ["their_pull_stays_theirs", "undrafts it", adding({ type: "pull.ready", number: 7 }, isPush), "pull"],
  [
    "their_pull_stays_theirs",
    "pushes to a fork",
    misreading(({ issue }) => issue && { issue: { ...issue, pull: { ...issue.pull, canPush: true } } }),
    "fork",
  ],
  [
    "their_pull_stays_theirs",
    "continues a fork without its commits",
    changing("run.start", ({ spec }) => spec.role === "repair" && { spec: { ...spec, from: null } }),
    "fork",
  ],
  [
    "people_merge",
    "pushes over the author's commits",
    changing("work.push", ({ work }) => ({ work: { ...work, onto: "base" } })),
    "pull",
  ],
  [
    "review_fixes_land",
    "takes a push that is behind for a fix",
    misreading(({ result }) => result === "behind" && { result: "pushed" }),
    "pull",
  ],
  [
    "only_operators_start_runs",
    "obeys a writer",
    misreading(({ type }) => type === "mention" && { type: "message", operator: "writer" }),
    "discussion",
  ],
  [
    "only_operators_start_runs",
    "reviews for an outsider",
    misreading(({ type, login }) => type === "review.requested" && { operator: login }),
    "pull",
  ],
  [
    "one_answer_each",
    "answers twice",
    rewriting((effects) => [...effects, ...effects.filter(({ replyTo }) => replyTo)]),
    "discussion",
  ],
  ["one_answer_each", "ignores writers", leavingUnsaid("I take work only"), "discussion"],
  [
    "one_answer_each",
    "answers a program without end",
    forgetting(({ shown }) => ({ shown: { ...shown, replies: [] } })),
    "discussion",
  ],
  ["consultations_end", "keeps an answer to itself", leavingUnsaid("### Answer"), "schedule"],
  ["consultations_end", "gives a question up in silence", leavingUnsaid("I did not answer"), "discussion"],
  ["consultations_end", "posts no review", without("review.post"), "pull"],
  [
    "nothing_lost",
    "lets a planner answer without the latest words",
    forgetting(
      ({ feedback }, { outcome }) => outcome?.result?.status === "answer" && { feedback: { ...feedback, notes: [] } },
    ),
    "discussion",
  ],
  [
    "milestone_after_merge",
    "leaves the record of an answered question open",
    forgetting(({ origin }) => ({ origin: { ...origin, isQuestion: undefined } })),
    "request",
  ],
];

export const OF_OTHER_ORIGINS = gates(BROKEN);
