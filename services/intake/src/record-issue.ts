import { DIRECT_CHANNELS, type MessageSource, type Origin } from "@forgehand/shared/domain";
import { ASKED_A_QUESTION, digestOf, type Issue, recordedItemOf } from "@forgehand/forges";
import { type KeyedEvent, type WorkRequest, clearProblem, requestProblem } from "@forgehand/db";
import type { StoredIssue } from "./stored-issue.ts";
import type { SyncTarget } from "./target.ts";

/** What a record issue stands for. */
export type RecordedRequest = Pick<
  WorkRequest,
  | "id"
  | "operator"
  | "byAdministrator"
  | "channel"
  | "schedule"
  | "chat"
  | "messageId"
  | "allGates"
  | "isQuestion"
  | "text"
  | "digest"
  | "issue"
>;

/** After a backup is restored, the issue may be all that is left of the request. It goes to the forge's first operator. */
function restoredRequest({ context, project }: SyncTarget, id: string, issue: Issue): RecordedRequest | null {
  const operator = [...context.config.operators.values()].find(({ accounts }) => accounts.has(project.forge))?.name;
  if (!operator) return null;
  const { body: text, number } = issue;
  const isQuestion = /^_.*/m.exec(text)?.[0].includes(ASKED_A_QUESTION) ?? false;
  return {
    id,
    operator,
    byAdministrator: false,
    channel: "issue",
    schedule: null,
    chat: null,
    messageId: null,
    isQuestion,
    allGates: false,
    text,
    digest: null,
    issue: number,
  };
}

/** The request that one of the bot's own issues records. A very late request can leave a `duplicate`, which is no work. */
export async function requestOf(
  target: SyncTarget,
  issue: Issue,
  stored: StoredIssue | null,
): Promise<RecordedRequest | "duplicate" | null> {
  const { db } = target.context;
  if (stored) return db.workRequest.findUnique({ where: { id: stored.itemId } });
  // The marker is there before the publisher has recorded the number, and the number outlasts an edit of the marker.
  const id = recordedItemOf(issue.body);
  const row = await db.workRequest.findFirst({
    where: id ? { id } : { project: target.project.name, issue: issue.number },
    orderBy: { id: "desc" },
  });
  const request = row ?? (id ? restoredRequest(target, id, issue) : null);
  if (!request) return null;
  const taken = await db.item.findUnique({ where: { id: request.id }, select: { id: true } });
  if (taken || (request.issue ?? issue.number) !== issue.number) return "duplicate";
  // Somebody has handed the bot the issue that it could not take by itself.
  if (row?.refusal) await clearProblem(db, requestProblem(request.id));
  return request;
}

/** The body was escaped for the forge. Until somebody edits it, the agent gets the words as they were typed. */
export function asRequested(issue: Issue, request: RecordedRequest): Issue {
  return digestOf(issue.body) === request.digest ? { ...issue, body: request.text } : issue;
}

function sourceOf({ channel, chat, messageId }: RecordedRequest): MessageSource {
  if (chat !== null) return { channel: "chat", chat, messageId, outside: true };
  return { channel: DIRECT_CHANNELS.find((each) => each === channel) ?? "API" };
}

/** The handover that a question's record issue begins with is that question. A later one starts work, as on any issue. */
export function asAsked(keyed: KeyedEvent, request: RecordedRequest | null, firstHandover?: string): KeyedEvent {
  const { key, event } = keyed;
  if (!request?.isQuestion || key !== `forge/${firstHandover}` || event.type !== "issue.assigned") return keyed;
  const { operator, byAdministrator, text } = request;
  const words = {
    operator,
    ...(byAdministrator && { byAdministrator }),
    text: `/ask\n${text}`,
    source: sourceOf(request),
    saw: null,
  };
  return { key, event: { type: "message", ...words, at: event.at } };
}

export function originOf(request: RecordedRequest | null): Origin {
  if (request?.schedule) return { kind: "schedule", name: request.schedule };
  if (request?.isQuestion) return { kind: "request", by: request.operator, channel: request.channel, isQuestion: true };
  return request ? { kind: "request", by: request.operator, channel: request.channel } : { kind: "issue" };
}
