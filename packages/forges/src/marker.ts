import { createHash } from "node:crypto";

// A marker is the hidden first line of a comment, and the comment's identity. Anyone can type one, so it counts only
// on the bot's own comments. Markers stay on the forge for ever: later versions must go on reading this form.
const MARKER = /^<!-- forgehand:v1 ([a-z0-9/-]{1,80}) -->\r?\n/;

export function withMarker(identity: string, body: string): string {
  return `<!-- forgehand:v1 ${identity} -->\n${body}`;
}

export function markerOf(body: string): string | null {
  return MARKER.exec(body)?.[1] ?? null;
}

export const askIdentity = (rev: number) => `ask/${rev}`;

export function askRevOf(body: string): number | null {
  const rev = /^ask\/(\d{1,9})$/.exec(markerOf(body) ?? "")?.[1];
  return rev ? Number(rev) : null;
}

/** The rev of a bot's comment that is an ask this database never sent. An edited comment does not count: its marker may be forged. */
export function lostRevOf(comment: { body: string; edited: boolean }, sent: { rev: number }[]): number | null {
  const rev = askRevOf(comment.body);
  return comment.edited || sent.some((ask) => ask.rev === rev) ? null : rev;
}

/** A redelivered ask as it was first posted. A copy adds one line in italics under the marker, in whatever words. */
export const withoutCopyNote = (body: string) => body.replace(/^(.*\n)_.*_\n\n/, "$1");

/** Ends a part of a long message with the digest of the part before it, so that the last part's digest covers them all. */
export const continuing = (previous: string, body: string) =>
  `${body}\n\n<!-- forgehand:v1 after/${digestOf(previous)} -->`;

/** The digest of the part that a comment continues. */
export const continuedBy = (body: string) => /<!-- forgehand:v1 after\/([\da-f]{32}) -->$/.exec(body)?.[1] ?? null;

export const recordIdentity = (itemId: string) => `item/${itemId}`;

/** The id that a record issue carries. */
export function recordedItemOf(body: string): string | null {
  return /^item\/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.exec(markerOf(body) ?? "")?.[1] ?? null;
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** In the first line of a question's record issue. After a restore, nothing else may tell it from a request for work. */
export const ASKED_A_QUESTION = "asked this question";
