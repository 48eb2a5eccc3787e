// Work that was asked for outside the forge, from then until it has an item.
import { createHash } from "node:crypto";
import type { WorkRequestView } from "@forgehand/shared/api";
import type { MessageSource, RecordIssueEffect } from "@forgehand/shared/domain";
import type { Tx } from "./connect.ts";
import { type WorkRequest, Prisma } from "./generated/client.ts";
import { storable } from "./json.ts";
import type { WakeUp } from "./wake-up.ts";

const MAX_ROWS = 100;

/** The key of a refused request's problem. */
export const requestProblem = (id: string) => `request/${id}`;

const IS_DISMISSED = Prisma.sql`EXISTS (SELECT 1 FROM "Dismissal" WHERE "requestId" = c.id)`;

/** Conditions on `"WorkRequest" c`. A refusal is void once somebody has handed the bot the issue that it could not take. */
export const IS_REFUSED = Prisma.sql`(c.refusal IS NOT NULL AND NOT EXISTS (SELECT 1 FROM "Item" i WHERE i.id = c.id))`;
export const HAS_NO_ITEM = Prisma.sql`
  NOT ${IS_DISMISSED} AND NOT EXISTS (SELECT 1 FROM "Item" i WHERE i.id = c.id AND i.stage IS NOT NULL)`;

type Row = WorkRequest & { isRefused: boolean; isDismissed: boolean; trouble: string | null };

function selectRequests(tx: Tx, where: Prisma.Sql): Promise<Row[]> {
  return tx.$queryRaw<Row[]>`
    SELECT c.*, ${IS_REFUSED} AS "isRefused", ${IS_DISMISSED} AS "isDismissed",
      (SELECT message FROM "Problem" WHERE key = 'publisher/new/' || c.id) AS trouble
    FROM "WorkRequest" c WHERE ${where} ORDER BY c.id DESC LIMIT ${MAX_ROWS}`;
}

export async function findRequest(tx: Tx, id: string): Promise<Row | undefined> {
  return (await selectRequests(tx, Prisma.sql`c.id = ${id}`))[0];
}

/** The work that a chat message asked for, unless it was refused. */
export async function findRequestIn(tx: Tx, chat: string, messageId: string): Promise<Row | undefined> {
  const where = Prisma.sql`c.chat = ${chat} AND c."messageId" = ${messageId} AND NOT ${IS_REFUSED}`;
  return (await selectRequests(tx, where)).at(-1);
}

function standing({ isRefused, refusal, issue, trouble }: Row): Pick<WorkRequestView, "state" | "reason"> {
  if (isRefused && refusal !== null) return { state: "refused", reason: refusal };
  if (issue === null) return { state: "waiting", reason: trouble ?? "The forge has not opened its issue yet." };
  const reason = `Its issue is #${issue}. Work begins once that has been read, if it is still open and the bot's.`;
  return { state: "opened", reason };
}

/** Newest first. */
export async function listRequests(tx: Tx): Promise<WorkRequestView[]> {
  return (await selectRequests(tx, HAS_NO_ITEM)).map((row) => {
    const { id, project, text, operator, channel, issue } = row;
    return { id, project, text, operator, channel, createdAt: row.createdAt.toISOString(), issue, ...standing(row) };
  });
}

/** Takes requests off the list, with their problems. `where` is a condition on `"WorkRequest" c`. */
export async function dismissRequests(tx: Tx, where: Prisma.Sql, by: string | null = null): Promise<void> {
  await tx.$executeRaw`
    WITH dismissed AS (
      INSERT INTO "Dismissal" ("requestId", "by") SELECT c.id, ${by}::text FROM "WorkRequest" c WHERE ${where}
      ON CONFLICT DO NOTHING RETURNING "requestId")
    DELETE FROM "Problem" WHERE key IN (SELECT ${requestProblem("")} || "requestId" FROM dismissed)`;
}

export type NewWorkRequest = {
  /** Made of the source's own ids. */
  key: string;
  project: string;
  text: string;
  operator: string;
  byAdministrator?: boolean;
  retriedBy?: string;
  allGates: boolean;
  isQuestion?: boolean;
  source: MessageSource | { channel: "schedule"; name: string };
  /** When it was written, for a source that can be read again. */
  at?: string;
};

/** The group on the publisher's queue that opens a record issue. */
export const requestGroup = (id: string) => `new/${id}`;

/** A version 7 UUID that a message always gets, so that reading it again after a restore finds its record issue. */
function idOf(key: string, at: string): string {
  const time = Date.parse(at).toString(16).padStart(12, "0");
  const hash = createHash("sha256").update(key).digest("hex");
  return `${time}7${hash.slice(0, 3)}8${hash.slice(3, 18)}`.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/**
 * Stores a request for new work, once for each key. `id` is the one that its item will have. It takes the place of a
 * refused request for the same.
 */
export async function addWorkRequest(
  tx: Tx,
  { source, at, ...request }: NewWorkRequest,
): Promise<{ id: string; wakeUp: WakeUp }> {
  const origin = source.channel === "chat" && { chat: source.chat, messageId: source.messageId };
  const data = {
    ...request,
    text: storable(request.text),
    channel: source.channel,
    ...origin,
    ...(source.channel === "schedule" && { schedule: source.name }),
    ...(at && { id: idOf(request.key, at), createdAt: at }),
  };
  const { count } = await tx.workRequest.createMany({ data, skipDuplicates: true });
  const { id } = await tx.workRequest.findUniqueOrThrow({ where: { key: request.key }, select: { id: true } });

  const group = requestGroup(id);
  const payload: RecordIssueEffect = { type: "issue.create", request: id };
  if (count > 0) {
    await dismissRequests(tx, Prisma.sql`c.project = ${request.project} AND c.text = ${data.text} AND ${IS_REFUSED}`);
    await tx.effect.createMany({
      data: { key: group, type: payload.type, queue: "publisher", groupName: group, payload },
    });
  }
  return { id, wakeUp: { queue: "publisher", group, reason: `${request.project}: a record issue` } };
}
