// Which comments a plan was made from, and which it lacks.
import type { Thread } from "@forgehand/shared/domain";
import type { Live } from "../state/item.ts";
import { lateComments } from "../state/thread.ts";
import { count, plain, sentences } from "./markdown.ts";
import { howToReplan } from "./options.ts";

const MAX_NAMES = 5;
const OTHERS = "by people without write access";

function commentsBy(comments: Thread["comments"]): string {
  const authors = [...new Set(comments.map(({ author }) => plain(author)))];
  const more = authors.length > MAX_NAMES ? [`${authors.length - MAX_NAMES} more`] : [];
  const names = new Intl.ListFormat("en-GB").format([...authors.slice(0, MAX_NAMES), ...more]);
  return `${count(comments.length, "comment")} by ${names}`;
}

const was = (number: number) => (number === 1 ? "was" : "were");

/** For the plan. Empty if only operators have commented. */
export function threadText({ comments, cut, tooOld, byOthers }: Thread): string {
  return sentences(
    comments.length > 0 && `The planner read ${commentsBy(comments)}.`,
    cut > 0 && `${count(cut, "long comment")} ${was(cut)} cut short.`,
    tooOld > 0 && `${count(tooOld, "older comment")} ${was(tooOld)} left out for lack of room.`,
    byOthers > 0 && `${count(byOthers, "comment")} ${OTHERS} ${was(byOthers)} left out.`,
    cut + tooOld + byOthers > 0 && "To include one, an operator can reply `revise` and quote it below that line.",
  );
}

export function commentsCameLate(item: Live, comments: Thread["comments"], isLastNotice: boolean): string {
  const them = comments.length === 1 ? "it" : "them";
  return sentences(
    `${commentsBy(comments)} came or changed after the plan was made, so the work goes without ${them}.`,
    `An operator can quote ${them} ${item.kind === "building" ? "in a comment" : "below `approve`"} to pass ${them} on as a note.`,
    howToReplan(item),
    isLastNotice && "From here on, I will count such comments in my status only.",
  );
}

/** For the status. People without write access get no reply, so this is the only mention of their late comments. */
export function lateCommentsText(item: Live): string | null {
  const { comments, byOthers } = lateComments(item);
  const late = [comments.length > 0 && commentsBy(comments), byOthers > 0 && `${count(byOthers, "comment")} ${OTHERS}`];
  if (!late.some(Boolean)) return null;
  return `Written after the plan, and left out of it: ${late.filter(Boolean).join("; ")}. An operator can quote one to pass it on.`;
}
