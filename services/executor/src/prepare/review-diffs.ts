import type { Task } from "@forgehand/shared/domain";
import { cutMiddle } from "@forgehand/shared/text";
import { hasCommit, tryGit } from "@forgehand/git";
import type { Origin } from "../job/commits.ts";

const MAX_DIFF_LENGTH = 2_000_000;

/** `since` is what changed after the last review. It is null at the first one, or if that commit is gone. */
export type Diffs = { whole: string; since: string | null };

async function diff(cache: string, from: string, to: string): Promise<string> {
  const run = (...form: string[]) =>
    tryGit(cache, ["diff", "--no-ext-diff", "--no-textconv", "--find-renames", ...form, from, to]);
  const patch = await run("--stat", "--patch");
  // A diff too large to hold still gets its list of files, and the reviewer has the checkout.
  return cutMiddle(
    patch.ok ? patch.stdout : `[The diff is too large to show.]\n${(await run("--stat")).stdout}`,
    MAX_DIFF_LENGTH,
  );
}

/** Without the sandbox a reviewer may have no shell, so it cannot ask git for these itself. */
export async function reviewDiffs({ review }: Task, { cache, base, head }: Origin): Promise<Diffs | null> {
  if (!review) return null;
  const { since } = review;
  return {
    whole: await diff(cache, base, head),
    since: since && (await hasCommit(cache, since)) ? await diff(cache, since, head) : null,
  };
}
