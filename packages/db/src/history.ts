import type { HistoryEntry } from "@forgehand/shared/api";
import { AskKind, Event, MessageSource, Post, whereSaid } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { Tx } from "./connect.ts";
import { evidenceRuns } from "./evidence-runs.ts";
import { type Line, line, lineOf, TOLD_EVENTS } from "./history-lines.ts";

const MAX_ENTRIES = 200;
const MAX_TEXT_LENGTH = 2_000;

const ASKED: Record<AskKind, string> = {
  architecture: "asked for approval of an architecture",
  plan: "asked for approval of a plan",
  question: "asked a question",
  start: "asked whether to start a milestone",
  recovery: "asked how to go on",
};

const StoredPost = Post.extend({ replyTo: MessageSource.nullish() });

type Dated = Line & { at: Date };
const latest = { orderBy: { id: "desc" }, take: MAX_ENTRIES } as const;

/** `event` is missing if it cannot be parsed. */
type Stored = { key: string; type: string; event?: Event; at: Date };

async function storedEvents(tx: Tx, itemId: string): Promise<Stored[]> {
  const rows = await tx.event.findMany({ where: { itemId, type: { in: TOLD_EVENTS } }, ...latest });
  return rows
    .reverse()
    .map((row) => ({ key: row.key, type: row.type, event: Event.safeParse(row.payload).data, at: row.createdAt }));
}

/** An event that cannot be read must neither vanish nor hide the rest of the history. */
function happening({ type, event, at }: Stored, forEvidence: Set<number>): Dated {
  const told = (event && lineOf(event)) ?? line("stall", `A stored ${type} event cannot be read.`);
  const isEvidence = event?.type === "run.ended" && forEvidence.has(event.run);
  return {
    ...told,
    at,
    ...(isEvidence && { summary: `${told.summary} It ran without the change, for test evidence.` }),
  };
}

/** The bot repeats a decision in the channels that did not see it. The history has the message itself. */
function isEcho(text: string, cause: Event | undefined): boolean {
  if (cause?.type !== "message") return false;
  const [heading = ""] = text.split("\n", 1);
  const [said = "", ...rest] = heading.split(` ${whereSaid(cause.source.channel)}`);
  return rest.length > 0 && / (?:approved rev-\d+|answered rev-\d+|said)$/.test(said);
}

/** A reply that went to several channels is told once. Its copies share their text and the event that caused them. */
async function replies(tx: Tx, itemId: string, events: Stored[]): Promise<Dated[]> {
  const where = { itemId, type: "comment.post", withdrawnAt: null };
  const rows = await tx.effect.findMany({ where, ...latest, take: 2 * MAX_ENTRIES });
  const told = new Map<string, Dated>();
  for (const { key, payload, createdAt } of rows.reverse()) {
    const { text, replyTo } = StoredPost.parse(payload);
    const causeKey = key.replace(/#[^#]*$/, "");
    if (!replyTo && isEcho(text, events.find((stored) => stored.key === causeKey)?.event)) continue;
    const identity = `${causeKey} ${text}`;
    if (!told.has(identity)) told.set(identity, { ...line("reply", "Forgehand wrote.", text), at: createdAt });
  }
  return [...told.values()];
}

async function asks(tx: Tx, itemId: string, events: Stored[]): Promise<Dated[]> {
  const rows = await tx.ask.findMany({
    where: { itemId },
    omit: { text: true },
    orderBy: { rev: "desc" },
    take: MAX_ENTRIES,
  });
  const posts = await tx.effect.findMany({
    where: { itemId, key: { in: rows.map(({ rev }) => `ask/${rev}`) } },
    select: { key: true, createdAt: true },
  });
  return rows.reverse().flatMap(({ rev, kind, state, openedAt, closedAt, answer, answeredBy, answeredIn }) => {
    const at = posts.find(({ key }) => key === `ask/${rev}`)?.createdAt ?? openedAt;
    const opened = { ...line("ask", `Forgehand ${ASKED[AskKind.parse(kind)]} (rev-${rev}).`), at };
    if (!closedAt) return [opened];
    const cause = events.findLast(({ event }) => event && Date.parse(event.at) === closedAt.getTime());
    const sender = cause?.event?.type === "message" ? cause.event : {};
    const how = answeredIn === null ? `approved rev-${rev}` : `answered rev-${rev} ${whereSaid(answeredIn, sender)}`;
    const closed =
      state === "answered"
        ? line("answer", `${answeredBy} ${how}.`, answer)
        : line("ask", `rev-${rev} ${state === "expired" ? "expired" : "was superseded"}.`);
    return [opened, { ...closed, at: new Date(Math.max(at.getTime(), (cause?.at ?? closedAt).getTime())) }];
  });
}

/** The forge shows only whose the work is, which is not the whole truth if somebody else sent the request. */
async function requestedByOthers(tx: Tx, id: string): Promise<Dated[]> {
  const request = await tx.workRequest.findUnique({ where: { id }, omit: { text: true } });
  if (!request) return [];
  const { operator, channel, byAdministrator, retriedBy, createdAt: at } = request;
  const told = [
    byAdministrator && `${operator} made the request ${whereSaid(channel, request)}.`,
    retriedBy && `The request was refused, and retried by ${retriedBy}.`,
  ];
  return told.flatMap((summary) => (summary ? { ...line("issue", summary), at } : []));
}

/**
 * The end of an item's story, oldest first. Times are those of storing, since a source's own clock could put an answer
 * before its question. `redact` comes before the cut, which could leave half a secret.
 */
export async function listHistory(tx: Tx, itemId: string, redact: (text: string) => string): Promise<HistoryEntry[]> {
  const events = await storedEvents(tx, itemId);
  const forEvidence = await evidenceRuns(tx, itemId);
  const all = [
    ...(await requestedByOthers(tx, itemId)),
    ...events.map((stored) => happening(stored, forEvidence)),
    ...(await asks(tx, itemId, events)),
    ...(await replies(tx, itemId, events)),
  ];
  return all
    .sort((one, other) => one.at.getTime() - other.at.getTime())
    .slice(-MAX_ENTRIES)
    .map(({ at, kind, summary, text }) => ({
      at: at.toISOString(),
      kind,
      summary: redact(summary),
      text: text && cut(redact(text), MAX_TEXT_LENGTH),
    }));
}
