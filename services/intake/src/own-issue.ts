import { operatorByLogin } from "@forgehand/config";
import {
  type BotIdentity,
  byOrder,
  type Entry,
  handoverIn,
  type Issue,
  isHandedOver,
  locate,
  type SortKey,
  sameLogin,
} from "@forgehand/forges";
import type { IssueSnapshot } from "@forgehand/shared/domain";
import { allInOrder } from "@forgehand/shared/promises";
import { firstMention, postsOn } from "./mentions.ts";
import { isByPerson, standingReviewRequest } from "./persons-pull.ts";
import type { StoredIssue } from "./stored-issue.ts";
import { asRequested, requestOf, type RecordedRequest } from "./record-issue.ts";
import type { SyncTarget } from "./target.ts";
import type { People } from "./timeline.ts";

/** An issue that has an item, or is about to get one. */
export type OwnIssue = {
  /** Null once it has been deleted. */
  issue: Issue | null;
  timeline: Entry[];
  /** The handover or the mention that its item began with. */
  startsAt: SortKey;
  request: RecordedRequest | null;
  people: People;
  /** Read here only for a new item, which is sure to need it. */
  baseState: BaseState | null;
};

type BaseState = Pick<IssueSnapshot, "base" | "obstacle">;

export async function inspectRepository({ forge, project, repository }: SyncTarget): Promise<BaseState> {
  const facts = await locate(forge, repository);
  const base = project.base ?? facts.defaultBranch;
  if (facts.obstacle) return { base, obstacle: facts.obstacle };
  // A forge lets nobody delete the default branch.
  const isKnown = base === facts.defaultBranch && facts.hasCommits;
  if (isKnown || (await forge.repository(facts).hasBranch(base))) return { base, obstacle: null };
  return {
    base,
    obstacle: `The base branch \`${base}\` does not exist. Create it, or change the project's \`base\` setting.`,
  };
}

/** Open and handed to the bot now. Only its timeline shows whether a person's pull request is, or awaits the bot's review. */
const isNewWork = (issue: Issue | null, identity: BotIdentity) =>
  issue !== null && issue.open && (issue.isPull ? isByPerson(issue, identity) : isHandedOver(issue, identity));

function standingHandover(issue: Issue, timeline: Entry[], identity: BotIdentity): Entry | undefined {
  // An assignment and the label can both stand. Whichever came first starts the item, so that neither is passed over.
  const lastOf = (kind: Entry["kind"], stands: boolean) =>
    stands ? timeline.findLast((entry) => entry.kind === kind && handoverIn(entry, identity)) : undefined;
  const standing = [
    lastOf("assigned", isHandedOver({ ...issue, labels: [] }, identity)),
    lastOf("labelled", isHandedOver({ ...issue, assignees: [] }, identity)),
    standingReviewRequest(timeline, identity),
  ];
  return standing.filter((entry) => entry !== undefined).sort(byOrder)[0];
}

function peopleOf({ context, project }: SyncTarget, identity: BotIdentity, request: RecordedRequest | null): People {
  return {
    ...identity,
    operatorOf(login) {
      // The bot hands itself a record issue in the name of the operator who asked for it.
      if (sameLogin(login, identity.bot)) return request?.operator ?? null;
      return operatorByLogin(context.config, project.forge, login)?.name ?? null;
    },
  };
}

/** Null when the issue is none of Forgehand's business. */
export async function readOwnIssue(target: SyncTarget, stored: StoredIssue | null): Promise<OwnIssue | null> {
  const { forge, remote } = target;
  const identity = { bot: await forge.bot(), label: forge.config.label };
  const found = await remote.findIssue(target.issue);
  const isWork = isNewWork(found, identity);
  // The bot's own pull requests stay with their issue's item.
  if (!stored && (!found || (found.isPull && sameLogin(found.author, identity.bot)))) return null;

  const request = found && sameLogin(found.author, identity.bot) ? await requestOf(target, found, stored) : null;
  if (request === "duplicate") return null;
  const issue = found && request ? asRequested(found, request) : found;

  const people = peopleOf(target, identity, request);
  // The timeline is read after the issue, so that it is no older. An issue that is handed over all but surely gets an item.
  const [entries, inspected] = await allInOrder([
    issue && remote.findTimeline(target.issue),
    !stored && issue && isWork && isHandedOver(issue, identity) ? inspectRepository(target) : null,
  ]);
  const timeline = entries ?? [];
  if (stored) return { issue, timeline, startsAt: stored.startsAt, request, people, baseState: null };
  if (!issue) return null;

  // What was asked of the bot on a pull request before it listened there must not start work now.
  const { heardFrom } = target.repository;
  const counted = issue.isPull ? timeline.filter(({ at }) => heardFrom && new Date(at) >= heardFrom) : timeline;
  const handover = isWork ? standingHandover(issue, counted, identity) : undefined;
  // The issue can show its label or assignee before its timeline does.
  if (isWork && !handover && isHandedOver(issue, identity)) await target.allowForLag();
  const mention = await firstMention(target, people, await postsOn(target, issue, timeline, people));
  const [first] = [handover, mention].filter((each) => each !== undefined).sort(byOrder);
  if (!first) return null;
  const baseState = inspected ?? (await inspectRepository(target));
  return { issue, timeline, startsAt: first.order, request, people, baseState };
}
