import { z } from "zod";
import { parse, time } from "../answers.ts";
import { type FeedPage, feedRow, maxFeedPages, readFeedPages } from "../feed.ts";
import type { Feed } from "../forge.ts";
import type { Response } from "../http.ts";
import type { Client } from "./client.ts";
import { UNCHANGED } from "./conditional.ts";

/** GitHub's lists and timelines can lag behind a write, so a change stays in a list of changes for this much longer. */
const LAG_MS = 10_000;
/** Changes are asked for from a round time, so that poll after poll is the same request and can be answered with 304. */
const STEP_MS = 600_000;

const page = z.array(feedRow.extend({ updated_at: time }));

/** The `since` to ask GitHub for, and which of the rows that it then gives are wanted. */
export function changesSince(since: Date) {
  const fromMs = since.getTime() - LAG_MS;
  return {
    asked: new Date(fromMs - (fromMs % STEP_MS)).toISOString(),
    isWanted: (row: { updated_at: Date }) => row.updated_at.getTime() >= fromMs,
  };
}

/** An account's issues, in all repositories that it owns or is a member of. GitHub does not offer this route to an App. */
export function readFeed(client: Client, token: string, repositories: number, since: Date): Promise<Feed> {
  const { asked, isWanted } = changesSince(since);
  const query = { filter: "all", state: "all", sort: "updated", direction: "desc", since: asked, per_page: "100" };
  const ask = (number: number) => {
    const search = new URLSearchParams({ ...query, page: String(number) }).toString();
    return client.send(token, { method: "GET", url: `${client.urls.rest}/issues?${search}` });
  };

  function read(response: Response): FeedPage {
    const all = parse(response, page);
    const rows = all.filter(isWanted);
    // A 304 speaks only for its own page, which may have gained a next one.
    const hasNext = response.header("link")?.includes('rel="next"') || (response.header(UNCHANGED) && all.length > 0);
    return { rows, outcome: hasNext && rows.length === all.length ? "next" : "last" };
  }
  // One more, for the empty page that follows a 304.
  return readFeedPages(maxFeedPages(repositories) + 1, ask, read);
}
