// Faults that show only in chat, under a change of the configuration, or after a restore.
import { CODE } from "../code.ts";
import { afterRestore } from "../promises/restored.ts";
import { gates, misreading, rewriting } from "./breaking.ts";

const { decide, address, eventsOf, newestRev, dueTick } = CODE;

const addressing = (change) => ({ address: (...given) => change(address(...given)) });
const leavingOut = (isLeftOut) => addressing((all) => all.filter((each) => !isLeftOut(each)));
const isInChat =
  (type) =>
  ({ to, effect }) =>
    to === "chat" && effect.type === type;

export const IN_CHAT = [
  [
    "approval_is_for_what_was_seen",
    "an intake that binds a message in chat to the next ask",
    { newestRev: (...given) => newestRev(...given) + 1 },
  ],
  ["nothing_lost", "a gate that acknowledges nothing in chat", leavingOut(isInChat("message.acknowledge"))],
  [
    "nothing_lost",
    "a gate that keeps a decision in chat from the issue",
    leavingOut(({ to, effect }) => to === "usual" && effect.text?.includes(" in chat")),
  ],
  ["never_stuck", "a gate that posts no ask in chat", leavingOut(isInChat("ask.post"))],
  [
    "said_once",
    "a gate that comments twice in chat",
    addressing((all) => [...all, ...all.filter(isInChat("comment.post"))]),
  ],
  ...gates([
    [
      "approval_is_for_what_was_seen",
      "takes a reply to an older ask for one to the newest",
      misreading(({ about }) => about && { about: undefined }),
    ],
    [
      "no_work_without_approval",
      "lets MCP sign off",
      misreading(({ restricted }) => restricted && { restricted: undefined }),
    ],
  ]),
].map(([promise, fault, mutant]) => [promise, fault, mutant, "issue+chat"]);

function keepingFirstSettings() {
  let first;
  return (item, event) => {
    if (item.kind === "unstarted") first = item.policy;
    return decide({ ...item, policy: first }, event);
  };
}

const knowingEveryOperator = (entries, context) =>
  eventsOf(entries, {
    ...context,
    people: {
      ...context.people,
      operatorOf: (login) => (login === "deputy" ? login : context.people.operatorOf(login)),
    },
  });

export const UNDER_CHANGES = [
  [
    "only_operators_start_runs",
    "an intake that obeys an operator who was removed",
    { eventsOf: knowingEveryOperator },
    "issue+changes",
  ],
  ...gates(
    [
      ["fails_closed", "overlooks new checks and reviewers", keepingFirstSettings()],
      ["bounded", "overlooks a lower limit", keepingFirstSettings()],
    ],
    "issue+changes",
  ),
];

const IGNORED = { type: "replay" };
const trustingForgottenAsks = misreading(({ type, saw }) =>
  type === "ask.found" ? IGNORED : saw && { saw: { ...saw, intact: true } },
);

const withoutOnceRestored = (type) =>
  rewriting((effects, { lostRev = null }) => effects.filter((effect) => effect.type !== type || lostRev === null));

function readingOnlyAfterForgottenAsks(...given) {
  const events = eventsOf(...given);
  return events.slice(
    Math.max(
      0,
      events.findIndex(({ event }) => event.type === "ask.found"),
    ),
  );
}

export const AFTER_RESTORES = [
  [
    "one_item_per_issue",
    "a schedule that names a tick by the clock",
    { dueTick: (schedule, now) => ({ ...dueTick(schedule, now), key: now.toISOString() }) },
    "schedule+restores",
  ],
  ["said_once", "a publisher that overlooks forgotten asks", { lostRevOf: () => null }],
  [
    "nothing_lost",
    "an intake that skips what came before a forgotten ask",
    { eventsOf: readingOnlyAfterForgottenAsks },
  ],
  ...gates([
    ["approval_is_for_what_was_seen", "trusts answers to forgotten asks", trustingForgottenAsks],
    ["no_work_without_approval", "trusts answers to forgotten asks", trustingForgottenAsks],
    [
      "one_pr_per_attempt",
      "ignores the pull request that was found",
      misreading(({ type }) => type === "pull.found" && IGNORED),
    ],
    ["closed_items_leave_nothing", "stops no run any more", withoutOnceRestored("run.stop")],
    ["never_stuck", "leaves the status as the forge has it", withoutOnceRestored("status.show")],
  ]),
].map(([promise, fault, mutant, setting = "issue+restores"]) => [afterRestore(promise), fault, mutant, setting]);
