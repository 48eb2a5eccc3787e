import { ON_ISSUES } from "./issues.ts";
import { OF_OTHER_ORIGINS } from "./origins.ts";
import { IN_SERVICES } from "./services.ts";
import { AFTER_RESTORES, IN_CHAT, UNDER_CHANGES } from "./traits.ts";

/** Each is the promise that must catch it, what it is, the code that it replaces in `code.ts`, and its setting. */
export const MUTANTS = [
  ...ON_ISSUES,
  ...OF_OTHER_ORIGINS,
  ...IN_SERVICES,
  ...IN_CHAT,
  ...UNDER_CHANGES,
  ...AFTER_RESTORES,
];
