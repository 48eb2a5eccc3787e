// What people other than operators have written on an issue. Operators' words reach the agent as messages.
import type { Thread } from "@forgehand/shared/domain";
import { storable } from "@forgehand/db";
import { byOrder, type Entry, type ForgeRepository, sameLogin } from "@forgehand/forges";
import { cutWithNotice } from "@forgehand/shared/text";
import type { People } from "./timeline.ts";

const MAX_AUTHORS = 200;
const MAX_COMMENTS = 200;
const MAX_COMMENT_LENGTH = 20_000;
const MAX_TOTAL_LENGTH = 200_000;

type Comment = Extract<Entry, { kind: "comment" }>;

/**
 * Oldest first. An edited one counts, since only its author or a writer can have edited it. One with no text
 * at all came with files, which a timeline need not show.
 */
export function commentsByOthers(timeline: Entry[], people: People): Comment[] {
  return timeline
    .filter((entry) => entry.kind === "comment")
    .filter(({ actor }) => !sameLogin(actor, people.bot) && !people.operatorOf(actor))
    .filter(({ body, files }) => body === "" || body.trim() !== "" || files.length > 0)
    .sort(byOrder);
}

/** The newest of the writers' comments, within bounds. Anybody else's are only counted. */
export async function readThread(remote: Pick<ForgeRepository, "findWriters">, all: Comment[]): Promise<Thread> {
  const authors = [...new Set(all.map(({ actor }) => actor))].slice(0, MAX_AUTHORS);
  const writers = new Set(authors.length > 0 ? await remote.findWriters(authors) : []);
  const written = all.filter(({ actor }) => writers.has(actor));

  let room = MAX_TOTAL_LENGTH;
  const comments = written
    .slice(-MAX_COMMENTS)
    .map(({ id, actor, body }) => ({ id, author: actor, text: storable(cutWithNotice(body, MAX_COMMENT_LENGTH)) }))
    .reverse()
    .filter(({ text }) => (room -= text.length) >= 0)
    .reverse();
  const cut = written.slice(written.length - comments.length).filter(({ body }) => body.length > MAX_COMMENT_LENGTH);
  return { comments, cut: cut.length, tooOld: written.length - comments.length, byOthers: all.length - written.length };
}
