// With no keyword, Gitea's search reads its database and not its indexer, so it does not lag.
import { parse } from "../answers.ts";
import { type FeedPage, feedRow, maxFeedPages, readFeedPages } from "../feed.ts";
import type { Feed, RepositoryAddress } from "../forge.ts";
import type { Response } from "../http.ts";
import type { Api } from "../routes.ts";
import { listOf, PAGE_SIZE } from "./api.ts";

/** A repository that moves to another owner drops out of its owner's search. Among so few, its own turn comes soon. */
const MAX_NARROWED = 30;

/** The search spans all that the bot can see, which includes strangers' public repositories. It takes one owner at most. */
function narrowing(repositories: RepositoryAddress[]): { owner?: string } {
  const [owner, ...others] = new Set(repositories.map(({ fullName }) => fullName.split("/")[0]));
  return owner && others.length === 0 && repositories.length <= MAX_NARROWED ? { owner } : {};
}

export function readFeed({ call }: Pick<Api, "call">, repositories: RepositoryAddress[], since: Date): Promise<Feed> {
  const query = { state: "all", since: since.toISOString(), ...narrowing(repositories), limit: String(PAGE_SIZE) };
  const ask = (page: number) =>
    call("GET", `/repos/issues/search?${new URLSearchParams({ ...query, page: String(page) }).toString()}`);
  const maxPages = maxFeedPages(repositories.length);
  let [rowsRead, pageSize, lastTotal] = [0, 0, 0];

  // The newest issue comes first. One that joins the list meanwhile repeats a row, and is in the next poll's list. One
  // that is deleted moves a row onto a page that has been read.
  function read(response: Response): FeedPage {
    const rows = parse(response, listOf(feedRow));
    const total = Number(response.header("x-total-count") ?? Number.NaN);
    const hasShrunk = total < lastTotal;
    rowsRead += rows.length;
    pageSize ||= rows.length;
    lastTotal = total;
    if (hasShrunk) return { rows, outcome: "give up" };
    if (rows.length === 0 || rowsRead >= total) return { rows, outcome: "last" };
    return { rows, outcome: total > pageSize * maxPages ? "give up" : "next" };
  }
  return readFeedPages(maxPages, ask, read);
}
