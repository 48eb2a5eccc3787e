// Takes from an agent's words what a forge would act on, in comments and commit messages alike.

// Emphasis, escapes and the margin of a quote are gone by the time that a forge reads the words.
const KEYWORD = String.raw`(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)`;
const REFERENCE = String.raw`(?:[\w.\\-]{1,100}/[\w.\\-]{1,100})?[#!]\d|GH\\?-\d|https?://\S{1,300}?/(?:issues|pulls?)/\d`;
const CLOSING = new RegExp(String.raw`(${KEYWORD}[*_~\\:]{0,8}\s[\s>]*)(?=[*_~[(\\]{0,4}(?:${REFERENCE}))`, "gi");

/** "Fixes #1" becomes "Fixes issue #1", which reads the same and closes nothing. */
export const withoutClosing = (text: string) => text.replace(CLOSING, "$1issue ");

/** An invisible word joiner after the `@` keeps the name readable, and its owner undisturbed. */
export const withoutMentions = (text: string) => text.replace(/(?<![A-Za-z0-9/])@(?=\w)/g, "@\u2060");

/** Forgehand's markers are HTML comments. With a word joiner inside, one neither hides nor counts. */
export const withoutMarkers = (text: string) => text.replaceAll("<!--", "<\u2060!--");
