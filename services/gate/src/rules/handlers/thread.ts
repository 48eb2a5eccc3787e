// Writers' comments are information for the agent. They start, steer and approve nothing.
import type { EventOf, Thread } from "@forgehand/shared/domain";
import { mentionsIn } from "@forgehand/shared/text";
import { hasText } from "../../language/commands.ts";
import { readMessage } from "../../language/read-message.ts";
import { withShown } from "../../state/changes.ts";
import type { Item } from "../../state/item.ts";
import { isLive } from "../../state/queries.ts";
import { lateComments } from "../../state/thread.ts";
import { commentsCameLate } from "../../wording/thread.ts";
import { type Decision, reply, stay } from "../decision.ts";

/** For one plan. It keeps the bot out of a long discussion, and out of a loop with a program that has write access. */
const MAX_NOTICES = 3;

/** A bare `status` or "LGTM" says nothing about the work. */
function isInformative(text: string, bot: string): boolean {
  const reading = readMessage(text, bot);
  if (reading.kind === "command")
    return reading.note !== "" || (hasText(reading.command) && reading.command.text !== "");
  return reading.kind !== "assent";
}

export function onIssueRead(item: Item, { issue }: EventOf<"issue.read">): Decision {
  const { brief, bot } = issue;
  if (!brief.thread) return stay({ ...item, issue });
  const thread: Thread = {
    ...brief.thread,
    comments: brief.thread.comments.filter(({ text }) => isInformative(text, bot)),
  };
  return stay({ ...item, issue: { ...issue, brief: { ...brief, thread } } });
}

/** A comment that mentions the bot gets an answer of its own. The status counts every late comment. */
export function pointOutLateComments(item: Item): Decision {
  if (!isLive(item)) return stay(item);
  const notices = item.shown.lateComments ?? [];
  if (notices.length >= MAX_NOTICES) return stay(item);
  const told = new Set(notices.flat());
  const bot = item.issue.bot.toLowerCase();
  const fresh = lateComments(item).comments.filter(({ id, text }) => !told.has(id) && !mentionsIn(text).includes(bot));
  if (fresh.length === 0) return stay(item);
  return stay(
    withShown(item, { lateComments: [...notices, fresh.map(({ id }) => id)] }),
    reply(commentsCameLate(item, fresh, notices.length + 1 === MAX_NOTICES)),
  );
}
