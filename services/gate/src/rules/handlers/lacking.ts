import type { Lacking } from "@forgehand/shared/domain";
import { withShown } from "../../state/changes.ts";
import type { Started } from "../../state/item.ts";
import * as say from "../../wording/holds.ts";
import { type Decision, reply, stay } from "../decision.ts";

const MAX_REMEMBERED = 100;

/** Tells people once of each path that a run had to do without. */
export function listLacking<I extends Started>(item: I, lacking: Lacking[]): Decision<I> {
  const told = item.shown.lacking ?? [];
  const news = lacking.filter(({ path }) => !told.includes(path)).slice(0, MAX_REMEMBERED - told.length);
  if (news.length === 0) return stay(item);
  const listed = withShown(item, { lacking: [...told, ...news.map(({ path }) => path)] });
  return stay(listed, reply(say.checkoutLacks(news)));
}
