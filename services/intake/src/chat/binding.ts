// Which ask a message in chat answers. `route.ts` looks up the posts and rows that this is worked out from.
import { type Posted, readIdentity } from "@forgehand/chats";
import type { Message, SeenAsk } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { OperatorEvent } from "./operator-event.ts";

export type Said = Extract<OperatorEvent, { kind: "said" }>;

const MAX_FILE_NAME_LENGTH = 255;

export const revOf = (post: Posted | null) => (post && readIdentity(post.identity)?.rev) ?? null;

export const isBlank = ({ text }: Said) => text.trim() === "";

export const unreadFilesOf = ({ files }: Said) =>
  files?.length ? files.map((name) => cut(name, MAX_FILE_NAME_LENGTH, { mark: "" })) : undefined;

/** A file with no words must not answer an ask. A reply to another item's ask says nothing about this item's revs. */
export function mayAnswer(said: Said, replied: Posted | null, itemId: string): boolean {
  if (isBlank(said) && unreadFilesOf(said)) return false;
  return !replied || readIdentity(replied.identity)?.itemId === itemId;
}

/** The newest ask among the posts that stood above a message and the one that it replies to. */
export function newestRev(above: Posted[], replied: Posted | null): number | null {
  return [...above, replied].reduce((newest, post) => Math.max(newest, revOf(post) ?? 0), 0) || null;
}

/**
 * What the database knows of an ask. `wasTaken`: a post from before a restore had this rev already. It may show another
 * plan, whatever copies have followed it. `wasEdited`: here, or on the issue, which a long one links to.
 */
type AskRecord = { wasSent: boolean; wasTaken: boolean; wasEdited: boolean };

export function asSeen(rev: number, { wasSent, wasTaken, wasEdited }: AskRecord): SeenAsk {
  return { rev, intact: wasSent && !wasTaken && !wasEdited };
}

/** `replied` is the post that its writer chose to reply to, if that says what the message is about. */
export function messageOf(chat: string, said: Said, saw: SeenAsk | null, replied: Posted | null): Message {
  const { operator, messageId, thread } = said;
  const unreadFiles = unreadFilesOf(said);
  const text = isBlank(said) && !unreadFiles ? "help" : said.text;
  const source = { channel: "chat", chat, messageId, outside: thread ? undefined : true } as const;
  return { type: "message", operator, text, unreadFiles, source, saw, about: revOf(replied) ?? undefined };
}

/** A thumbs-up on an ask approves that ask. */
export function approvalOf(chat: string, operator: string, saw: SeenAsk): Message {
  const source = { channel: "chat", chat, messageId: null } as const;
  return { type: "message", operator, text: "approve", source, saw, about: saw.rev };
}
