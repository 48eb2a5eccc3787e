// What carries an item's conversation from one channel to another.
import { type Message, whereSaid } from "@forgehand/shared/domain";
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
