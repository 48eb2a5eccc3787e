// What carries an item's conversation from one channel to another.
import { type Message, type UnreadableReason, whereSaid } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { Reading } from "../language/read-message.ts";
import type { Started } from "../state/item.ts";
import { link, paragraphs, plain, quote } from "./markdown.ts";
import { statusReport } from "./status.ts";

const MAX_ECHO_LENGTH = 4_000;

/** The message that an item's thread hangs from, edited in place. */
export function threadStart(label: string, item: Started): string {
  return paragraphs(`**${link(plain(label), item.issue.url)} ${plain(item.issue.brief.title)}**`, statusReport(item));
}

/** `rev` is the ask that the message answered. */
export function echoOf(message: Message, reading: Reading, rev: number | null): string {
  const { operator, text, source } = message;
  const [who, where] = [plain(operator), whereSaid(source.channel, message)];
  const quoted = (words: string) => quote(cut(words, MAX_ECHO_LENGTH));
  if (reading.kind === "command" && reading.command.name === "approve") {
    return paragraphs(
      `${who} approved rev-${rev} ${where}${reading.note ? ", with a note:" : "."}`,
      reading.note && quoted(reading.note),
    );
  }
  return paragraphs(`${who} ${rev === null ? "said" : `answered rev-${rev}`} ${where}:`, quoted(text));
}

const UNREADABLE: Record<UnreadableReason, (who: string) => string> = {
  no_key: (who) =>
    `I could not decrypt a message from ${who}, because its key did not reach me, so I have not acted on it. Please send it again. If that fails too, send \`/discardsession\` in Element first, and check that it sends keys to unverified sessions.`,
  untrusted: (who) =>
    `A message under the name of ${who} came from a session that I cannot tell is theirs, so I have not acted on it. If it was yours, verify that session in your client's settings, and send it again.`,
  plain: (who) =>
    `A message under the name of ${who} was not encrypted, though this room is, so I have not acted on it. If it was yours, send it again from a client that encrypts.`,
};

export const unreadableMessage = (operator: string, reason: UnreadableReason) => UNREADABLE[reason](plain(operator));
