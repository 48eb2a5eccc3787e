// Words for the bot that can start nothing: a writer's, and anybody's in a description.
import type { EventOf } from "@forgehand/shared/domain";
import { ownText } from "../../language/questions.ts";
import { withShown } from "../../state/changes.ts";
import type { Item } from "../../state/item.ts";
import { paragraphs } from "../../wording/markdown.ts";
import * as say from "../../wording/offers.ts";
import { type Decision, stay } from "../decision.ts";
import { addressesBot, readingFor } from "./notes.ts";

/** A writer's account may be a program that answers every reply. One reply that is left out ends such a loop. */
const MAX_REPLIES = 10;
const WINDOW_MS = 60 * 60_000;
const JOBS = ["ask", "review", "fix"];

type Mention = EventOf<"mention">;

export function onMention(item: Item, mention: Mention): Decision {
  const text = answerTo(item, mention);
  if (text === null) return stay(item);
  const replying = (words: string) =>
    ({ type: "comment.post", text: words, mention: null, replyTo: mention.source }) as const;
  if (mention.isOperator) return stay(item, replying(text));

  const { login, at } = mention;
  const recent = (item.shown.replies ?? []).filter((each) => Date.parse(each.at) > Date.parse(at) - WINDOW_MS);
  const left = MAX_REPLIES - recent.filter((each) => each.login === login).length;
  if (left <= 0) return stay(item);
  const counted = withShown(item, { replies: [...recent, { login, at }] });
  return stay(counted, replying(paragraphs(text, left === 1 && say.lastReply(login, MAX_REPLIES))));
}

/** A description tells of the change first, so what is asked of the bot may stand on any line. */
function jobIn(item: Item, text: string): string | undefined {
  return ownText(text)
    .split("\n")
    .find((line) => {
      const reading = readingFor(item, line);
      return addressesBot(item, line) && reading.kind === "command" && JOBS.includes(reading.command.name);
    });
}

/** Null when the words are not for the bot. */
function answerTo(item: Item, { text, login, isOperator, place }: Mention): string | null {
  const isAddressed = addressesBot(item, text);
  const reading = readingFor(item, text);
  const name = reading.kind === "command" && reading.command.name;
  // Where the bot has never worked, a lone "help" is meant for somebody else.
  if (name === "status" || name === "help") {
    if (!isAddressed && item.kind === "unstarted") return null;
    if (name === "status") return say.statusOf(item);
    return isOperator ? say.helpFor(item) : say.helpForWriter(item);
  }
  if (!isAddressed) return null;
  return isOperator ? say.notInComment(item, place, jobIn(item, text)) : say.notAnOperator(item, login);
}
