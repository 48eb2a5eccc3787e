/** Compared as text, these sort a forge's entries in the order that they happened. They are stored, so never change their form. */
export type SortKey = string;

/** Sorts after every other key. */
export const LAST_SORT_KEY: SortKey = "~";

export const sortKeyOfId = (id: number): SortKey => String(id).padStart(16, "0");

export function byOrder(one: { order: SortKey }, other: { order: SortKey }): number {
  return Number(one.order > other.order) - Number(one.order < other.order);
}

/** Before every entry of a timeline. */
export const FIRST_SORT_KEY: SortKey = "0";
