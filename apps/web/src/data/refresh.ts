import type { ItemDetail } from "@forgehand/shared/api";
import type { ItemView } from "@forgehand/shared/domain";
import type { InfiniteData, Query, QueryKey } from "@tanstack/react-query";
import { waitsForPerson } from "../text/words.ts";
import { client, type List, type Page } from "./queries.ts";

const GATHER_MS = 250;

const outdated = new Set<Query>();
let timer: ReturnType<typeof setTimeout> | undefined;

const queries = (queryKey: QueryKey) => client.getQueryCache().findAll({ queryKey });

/** An answer that is on its way may be older than the news, so such a query is fetched again after it. */
function flush(): void {
  for (const query of outdated) {
    if (query.state.fetchStatus !== "idle") continue;
    outdated.delete(query);
    void client.invalidateQueries({ queryKey: query.queryKey, exact: true });
  }
  timer = outdated.size > 0 ? setTimeout(flush, GATHER_MS) : undefined;
}

function outdate(query: Query): void {
  outdated.add(query);
  timer ??= setTimeout(flush, GATHER_MS);
}

/** Fetches again the queries whose key starts so. A burst of calls makes one request for each. */
export const refresh = (...queryKey: unknown[]) => queries(queryKey).forEach(outdate);

function updateList(query: Query, item: ItemView): ItemView | undefined {
  const { of, project } = query.queryKey[1] as List;
  const data = client.getQueryData<InfiniteData<Page>>(query.queryKey);
  const belongs =
    (!project || project === item.project) && (of === "waiting" ? waitsForPerson(item) : of === item.stage);
  const before = data?.pages.flatMap((page) => page.items).find(({ id }) => id === item.id);
  if (belongs !== Boolean(before) || query.state.fetchStatus !== "idle" || query.state.isInvalidated) outdate(query);
  if (data && before) {
    const change = (each: ItemView) => (each === before ? (belongs ? [item] : []) : [each]);
    const pages = data.pages.map((page) => ({ ...page, items: page.items.flatMap(change) }));
    client.setQueryData(query.queryKey, { ...data, pages });
  }
  return before;
}

/** A card changes in place. A list is fetched again only when the item joins or leaves it. */
export function itemChanged(item: ItemView): void {
  const before = queries(["list"])
    .map((query) => updateList(query, item))
    .find(Boolean);
  // Only the server knows whether its text matches.
  refresh("search");
  if (before?.stage !== item.stage || before.waitingFor !== item.waitingFor) refresh("overview");
  if (JSON.stringify(before?.spent) !== JSON.stringify(item.spent)) refresh("usage");
  for (const query of queries(["item"])) {
    const shown = client.getQueryData<ItemDetail>(query.queryKey);
    if (shown ? shown.id === item.id : query.state.fetchStatus !== "idle") outdate(query);
  }
}
