// Reading a list of changed issues and pull requests that spans repositories.
import { z } from "zod";
import { clockOf, rowId } from "./answers.ts";
import type { Feed } from "./forge.ts";
import type { Response } from "./http.ts";

const MAX_PAGES = 40;

export const feedRow = z.object({ repository: z.object({ id: rowId }).nullish() });

/** After the rows of one page: there is a `next`, this was the `last`, or the list cannot be read whole. */
export type FeedPage = { rows: z.infer<typeof feedRow>[]; outcome: "next" | "last" | "give up" };

/** Beyond this, reading each of the repositories is cheaper, or the poll would take too long. */
export const maxFeedPages = (repositories: number) => Math.min(repositories, MAX_PAGES);

export async function readFeedPages(
  maxPages: number,
  ask: (page: number) => Promise<Response>,
  read: (response: Response) => FeedPage,
): Promise<Feed> {
  const began = performance.now();
  let response = await ask(1);
  // The forge reads its clock last, and a change during a slow request may be missing from the answer.
  const readAt = new Date(clockOf(response).getTime() - Math.floor((performance.now() - began) / 1_000) * 1_000);
  const remoteIds = new Set<string>();
  for (let page = 1; ; response = await ask(++page)) {
    const { rows, outcome } = read(response);
    for (const { repository } of rows) {
      if (!repository) return { readAt, remoteIds: null };
      remoteIds.add(String(repository.id));
    }
    if (outcome === "last") return { readAt, remoteIds: [...remoteIds] };
    if (outcome === "give up" || page >= maxPages) return { readAt, remoteIds: null };
  }
}
