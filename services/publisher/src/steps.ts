import type { ForgeEffect, ReviewRequestEffect, ThreadReplyEffect } from "@forgehand/shared/domain";

/** What each write is called when it fails. Asks and replies count as comments, and so does everything in a chat. */
const NAMES: Record<string, string> = {
  "comment.post": "posting a comment",
  "status.show": "updating the status comment",
  "message.acknowledge": "reacting to a message",
  "pull.publish": "opening the pull request",
  "pull.seek": "looking for the pull request",
  "work.push": "pushing to the pull request",
  "work.update": "updating the branch",
  "review.post": "posting the review",
  "evidence.show": "posting the test evidence",
  "review.request": "asking the code owners to review",
  "pull.ready": "marking the pull request ready",
  "work.park": "pushing unfinished work",
  "pull.close": "closing the pull request",
  "issue.close": "closing the issue",
} satisfies Record<
  Exclude<(ForgeEffect | ThreadReplyEffect | ReviewRequestEffect)["type"], "ask.post" | "thread.reply">,
  string
>;

type Write = { queue: string; type: string };

/** The effects of a group that have one step are tried again together, oldest first, and are reported as one. */
export function stepOf({ queue, type }: Write): string {
  return queue === "chat" || type === "ask.post" || type === "thread.reply" ? "comment.post" : type;
}

export const nameOfStep = (write: Write) =>
  write.queue === "chat" ? "posting in the chat" : (NAMES[stepOf(write)] ?? "writing to the forge");
