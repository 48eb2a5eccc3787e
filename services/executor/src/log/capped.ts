import { z } from "zod";
import { READ_BYTES, type Reader, transcribe } from "./transcript.ts";

/** A log is stored as it grows, up to this many characters. Of the rest, only the end is kept. */
const HEAD_CHARACTERS = 4 * 1024 * 1024;
const TAIL_BYTES = 512 * 1024;

/** How much of a run's log is in the store. */
export const LogState = z.object({
  offset: z.number(),
  midLine: z.boolean(),
  pieces: z.number(),
  characters: z.number(),
  cut: z.boolean(),
});
export type LogState = z.infer<typeof LogState>;

export const EMPTY_LOG: LogState = { offset: 0, midLine: false, pieces: 0, characters: 0, cut: false };

export const isLogFull = (log: LogState) => log.characters >= HEAD_CHARACTERS && !log.cut;

/** How many bytes to read at the state's offset. */
export function bytesWanted(log: LogState): number {
  return isLogFull(log) ? 0 : READ_BYTES;
}

/** `text` is the next piece to store, at the position `log.pieces`. `isOver` says that the log will grow no more. */
export function advanceLog(
  log: LogState,
  seen: { log: Buffer; logSize: number },
  isOver: boolean,
  reader: Reader,
): { text: string; next: LogState } {
  if (isLogFull(log)) return isOver ? skipToTail(log, seen.logSize) : { text: "", next: log };
  const isEnd = isOver && log.offset + seen.log.length >= seen.logSize;
  const { text, to } = transcribe(seen.log, log, isEnd, reader);
  return withPiece({ ...log, ...to }, text);
}

function skipToTail(log: LogState, size: number) {
  const offset = size - TAIL_BYTES;
  if (offset <= log.offset) return withPiece({ ...log, cut: true }, "");
  const mark = `[… ${offset - log.offset} bytes of the log are cut here …]\n`;
  return withPiece({ ...log, offset, midLine: true, cut: true }, mark);
}

export function withPiece(log: LogState, text: string) {
  return { text, next: { ...log, pieces: log.pieces + (text ? 1 : 0), characters: log.characters + text.length } };
}
