import type { AskView, ScheduleView, WorkRequestView } from "@forgehand/shared/api";
import type { ItemSheet, ItemView } from "@forgehand/shared/domain";
import type { ProblemView } from "@forgehand/db";
import { costText, cut } from "@forgehand/shared/text";
import { minute, number, oneLine, quoted, table } from "./text.ts";

const PROBLEMS_SHOWN = 10;
const REQUESTS_SHOWN = 10;
const SCHEDULES_SHOWN = 10;
const TITLE_WIDTH = 60;

type Section = { items: ItemView[]; total: number };
type Glance = Record<"waiting" | "underWay" | "finished", Section> & {
  problems: ProblemView[];
  requests: WorkRequestView[];
  schedules: ScheduleView[];
};

export const label = (item: ItemView) => `${item.project}#${item.issue}`;
export const waiting = ({ waitingFor, ask }: ItemView) =>
  waitingFor ? waitingFor + (ask ? ` (rev-${ask.rev})` : "") : "-";

function rowOf(item: ItemView): string[] {
  const flags = [item.failure && "failed", item.setAside && "set aside", item.frozen && "frozen"].filter(Boolean);
  return [
    label(item),
    item.stage + (flags.length > 0 ? ` [${flags.join(", ")}]` : ""),
    waiting(item),
    item.owner,
    item.pr ? `#${item.pr.number} ${item.pr.state}` : "-",
    costText(item.spent) ?? "-",
    cut(item.title, TITLE_WIDTH),
  ];
}

function section(heading: string, { items, total }: Section): string[] {
  if (items.length === 0) return [];
  const count = total > items.length ? `the newest ${items.length} of ${number(total)}` : items.length;
  return [
    `${heading} (${count})\n${table([["ITEM", "STAGE", "WAITING FOR", "OWNER", "PR", "SPENT", "TITLE"], ...items.map(rowOf)])}`,
  ];
}

function notStarted(requests: WorkRequestView[]): string[] {
  if (requests.length === 0) return [];
  const rows = requests
    .slice(0, REQUESTS_SHOWN)
    .map(({ project, state, operator, text }) => [project, state, operator, cut(text.trim(), TITLE_WIDTH)]);
  const heading = `Not started (${requests.length}; \`forgehand requests\` says why)`;
  return [`${heading}\n${table([["PROJECT", "STATE", "OWNER", "TEXT"], ...rows])}`];
}

function scheduled(schedules: ScheduleView[]): string[] {
  if (schedules.length === 0) return [];
  const rows = schedules.slice(0, SCHEDULES_SHOWN).map(({ project, name, nextAt, last, skippedAt }) => {
    const started = last ? `${last.issue === null ? "" : `#${last.issue}, `}${minute(last.at)}` : "-";
    return [project, name, minute(nextAt), started + (skippedAt ? ` (skipped ${minute(skippedAt)})` : "")];
  });
  const count = schedules.length > rows.length ? `the next ${rows.length} of ${number(schedules.length)}` : rows.length;
  return [`Schedules (${count})\n${table([["PROJECT", "NAME", "NEXT", "LAST STARTED"], ...rows])}`];
}

export function overview({ problems, requests, schedules, ...glance }: Glance): string {
  const sections = Object.values(glance);
  const isEmpty = sections.every(({ items }) => items.length === 0);
  const isCut = problems.length > PROBLEMS_SHOWN || sections.some(({ items, total }) => total > items.length);
  const troubles = problems
    .slice(0, PROBLEMS_SHOWN)
    .map(({ message, since }) => `Since ${minute(since)}: ${oneLine(message)}`);
  return [
    ...(isEmpty && requests.length === 0 ? ["No items yet. Assign an issue to the bot to start one."] : []),
    ...(!isEmpty && glance.waiting.total === 0 ? ["No item waits for a person."] : []),
    ...section("Waiting for a person", glance.waiting),
    ...(problems.length > 0 ? [[`Problems (${problems.length})`, ...troubles].join("\n")] : []),
    ...notStarted(requests),
    ...section("Under way", glance.underWay),
    ...section("Finished", glance.finished),
    ...scheduled(schedules),
    ...(isCut ? ["`forgehand status --json` and the board list the rest."] : []),
  ].join("\n\n");
}

export function matches({ items, next }: { items: ItemView[]; next: string | null }): string {
  if (items.length === 0) return "No item matches.";
  const rest = next ? ["More items match. Add a word, or use `--json` for all of them."] : [];
  return [...section("Matches", { items, total: items.length }), ...rest].join("\n\n");
}

/** The open ask is printed whole, since the words that approve it are. */
export function itemDetails(item: ItemView, sheet: ItemSheet, open?: AskView): string {
  const { approval, milestones, options, refusedHosts, allowedHosts, evidence } = sheet;
  const { pr, failure, spent, ask } = item;
  // From a shell, an approval has to name its rev.
  const words = options.map(({ command }) =>
    ask && /^(approve|start milestone)/.test(command) ? `${command} rev-${ask.rev}` : command,
  );
  const runs = `${spent.runs} agent ${spent.runs === 1 ? "run" : "runs"}`;
  const rows = [
    [label(item), item.title],
    ["Issue", item.url],
    ["Owner", item.owner],
    ["Stage", item.stage + (item.milestone ? `, milestone ${item.milestone}` : "")],
    item.waitingFor && ["Waiting for", waiting(item)],
    item.frozen && ["Frozen", "Its project has left the configuration."],
    item.setAside && ["Set aside", `\`forgehand status\` shows why. \`forgehand replay ${label(item)}\` tries again.`],
    approval && ["Plan", `rev-${approval.rev}, approved by ${approval.by}`],
    ...milestones.map((each) => [`Milestone ${each.number}`, `${each.title} (${each.state})`]),
    pr && ["Pull request", `${pr.url} (${pr.state})`],
    evidence && ["Evidence", `${evidence.commit.slice(0, 10)}: ${evidence.summary}`],
    failure && ["Failure", failure.headline],
    ["Spent", [runs, `${number(spent.tokens)} tokens`, costText(spent)].filter(Boolean).join(", ")],
    refusedHosts.length > 0 && ["Refused hosts", `${refusedHosts.join(", ")} (\`allow host NAME\` allows one)`],
    allowedHosts.length > 0 && ["Allowed hosts", allowedHosts.join(", ")],
    words.length > 0 && ["You can say", words.join(" | ")],
    ["Id", item.id],
  ];
  return [table(rows.filter((row) => Array.isArray(row))), ...(open ? ["", ...quoted(open.text)] : [])].join("\n");
}
