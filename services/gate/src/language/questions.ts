import { ownLines } from "./own-words.ts";

const SMALL_TALK =
  /^(?:how are you(?: doing)?(?: today)?|how(?:'s| is) it going|(?:are )?you there|ok(?:ay)?|right|cool)$/i;
const ASKS =
  /^(?:(?:and|but|so) )?(?:how|why|where|which|who|when|what) (?:is|are|was|were|do|does|did|can|would|about)\b/i;

/** What the writer says, without quotes and code. */
export const ownText = (text: string) => [...ownLines(text.split(/\r\n?|\n/))].map((line) => line.text).join("\n");

/** Whether one of the writer's own sentences asks something that the code could answer. */
export function isQuestion(text: string): boolean {
  return ownText(text)
    .split(/(?<=[.!?])\s|(?<=[？。])|\n/)
    .some((sentence) => {
      const words = (sentence.replace(/@[\w.-]+/g, "").match(/[\p{L}\p{N}']+/gu) ?? []).join(" ");
      const hasMark = /[?？][!*_)"”]{0,3}$/.test(sentence.trim());
      return words !== "" && (hasMark || ASKS.test(words)) && !SMALL_TALK.test(words.replace(/^thanks /i, ""));
    });
}
