// What is stored and what is searched for pass through the same folding, so a change to it needs a migration that sets
// "ItemSearch".text to null.
import { crc32 } from "node:zlib";

const MAX_TEXT_CHARS = 100_000;
/** The index holds every piece of this length. A shorter word is found only at the start of a word. */
const PIECE = 4;

/** Accents, the vowel points of Hebrew and Arabic, and what is invisible. Other scripts' marks are part of the spelling. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|\u0640|\p{Default_Ignorable_Code_Point}/gu;
/** These scripts put no space between words, or none before an ending, so each character counts as a word. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]/gu;
/** Arabic and Hebrew join articles and prepositions to the front of a word, which often has only three letters. */
const ROOT = /(?=([\p{sc=Arab}\p{sc=Hebr}]{3}))/gu;
/** Unicode does not take a stroke apart as it does an accent. */
const STROKED: Record<string, string> = { ł: "l", ø: "o", đ: "d" };
const WORD = /[\p{L}\p{M}]+|\p{N}+|[^\s\p{Cc}]/gu;

/** Lower-case words, numbers and signs, with one space between each two. */
function fold(text: string): string {
  // The way through upper case makes ß and ss, or ı and i, the same.
  const lower = text.toWellFormed().normalize("NFKD").toLowerCase().toUpperCase().toLowerCase();
  const plain = lower.replace(IGNORED, "").replaceAll("ς", "σ").replaceAll("’", "'").normalize("NFC");
  const unstroked = plain.replace(/[łøđ]/gu, (letter) => STROKED[letter] ?? letter);
  return unstroked.replace(UNSPACED, " $& ").match(WORD)?.join(" ") ?? "";
}

const rootsOf = (text: string) => Array.from(text.matchAll(ROOT), ([, root = ""]) => root);

function piecesOf(text: string): string[] {
  const characters = Array.from(text);
  const count = Math.max(1, characters.length - PIECE + 1);
  return Array.from({ length: count }, (_, start) => characters.slice(start, start + PIECE).join(""));
}

/** Two pieces may share a number, which only adds a row whose text is then read in vain. */
const numbered = (pieces: string[]) => [...new Set(pieces)].map((piece) => crc32(piece) | 0);

/** An item's row of "ItemSearch". */
export function searchEntry(item: { issue: number; title: string; body: string }): { text: string; terms: number[] } {
  const words = fold(`#${item.issue} ${item.title} ${item.body}`.slice(0, MAX_TEXT_CHARS));
  // Folding can make a text many times as long.
  const text = ` ${words.slice(0, 3 * MAX_TEXT_CHARS).toWellFormed()} `;
  const starts = Array.from(text.matchAll(/ (?=(.)(.))/gu), ([, one, two]) => [` ${one}`, ` ${one}${two}`]).flat();
  return { text, terms: numbered([...piecesOf(text), ...starts, ...rootsOf(text)]) };
}

/** What an entry's text must contain to match a word or a quoted phrase. Null if nothing of it counts. */
export function needleOf(phrase: string): string | null {
  const folded = fold(phrase);
  if (folded === "") return null;
  // 12 must not find 120. A longer number may be the start of a commit's id.
  if (/^(?:# )?\d{1,6}$/.test(folded)) return ` ${folded} `;
  return Array.from(folded).length < PIECE && rootsOf(folded).length === 0 ? ` ${folded}` : folded;
}

/** Every entry that contains the needles has these terms. */
export const termsOf = (needles: string[]) => numbered(needles.flatMap(piecesOf));
