import { type MouseEvent, useSyncExternalStore } from "react";
import { createStore } from "./store.ts";

type Name = "view" | "project" | "q" | "stage" | "owner" | "item" | "days" | "by";
type Changes = Partial<Record<Name, string | null>>;

const search = createStore(location.search);
addEventListener("popstate", () => search.set(location.search));

/** The filter and the open sheet are kept in the address, so that they survive a reload and can be shared. */
export const useParam = (name: Name) =>
  useSyncExternalStore(search.subscribe, () => new URLSearchParams(search.get()).get(name) || null);

function addressWith(changes: Changes, url = new URL(location.href)): string {
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.href;
}

export function go(changes: Changes, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", addressWith(changes));
  search.set(location.search);
}

/** The properties of a link within the page. It is a real link, so it can be opened in another tab. */
export const linkTo = (changes: Changes) => ({
  href: addressWith(changes, new URL(location.pathname, location.href)),
  onClick(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  },
});

export const sheetLink = (item: string) => linkTo({ item });
