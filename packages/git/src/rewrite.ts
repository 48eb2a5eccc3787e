import { cut } from "@forgehand/shared/text";
import {
  type Commit,
  type CommitFields,
  createCommitCleaner,
  listCommits,
  newestCommits,
  type Range,
  writeCommit,
} from "./commits.ts";
import { type Committer, lineFor } from "./committer.ts";
import { unfetchedIn } from "./fetch.ts";
import { parentsOn } from "./rebuild.ts";

const SUBJECTS_LISTED = 20;
const MAX_SUBJECT_LENGTH = 200;

/** An agent can put any name on a commit, so the bot's replaces it, and the signature vouches for nobody else. */
const asBot = (commit: CommitFields, bot: Committer): CommitFields => ({
  ...commit,
  author: lineFor(bot, commit.author),
  committer: lineFor(bot, commit.committer),
});

/**
 * Makes a range's commits clean and the bot's, signs them, and gives the new head. A commit that came from the forge is
 * left as it is, and the same commits always give the same head. Throws `too_large`.
 */
export async function cleanCommits(cache: string, range: Range, secrets: string[], bot: Committer): Promise<string> {
  const cleaner = createCommitCleaner(secrets);
  const isSettled = (commit: Commit) => {
    const { author, committer } = asBot(commit, bot);
    return !bot.key && author === commit.author && committer === commit.committer && cleaner.isClean(commit);
  };
  const commits = await listCommits(cache, range);
  if (commits.every(isSettled)) return range.head;

  const unfetched = await unfetchedIn(cache, range);
  const rewritten = new Map<string, string>();
  for (const commit of commits.filter(({ id }) => unfetched.has(id))) {
    if (isSettled(commit) && !commit.parents.some((parent) => rewritten.has(parent))) continue;
    const parents = commit.parents.map((parent) => rewritten.get(parent) ?? parent);
    rewritten.set(commit.id, await writeCommit(cache, cleaner.clean({ ...asBot(commit, bot), parents }), bot.key));
  }
  return rewritten.get(range.head) ?? range.head;
}

/** With a `base` that `onto` lacks, the commit is a merge of the two. */
export type Squash = { head: string; onto: string; base?: string; title: string };

/** One clean commit of the bot's on `onto`, with the tree and time of `head`. Squashing it again changes nothing. */
export async function squashCommits(
  cache: string,
  { head, onto, base = onto, title }: Squash,
  secrets: string[],
  bot: Committer,
): Promise<string> {
  const parents = await parentsOn(cache, onto, base);
  const commits = await newestCommits(cache, { head, not: parents }, SUBJECTS_LISTED);
  const last = commits.at(-1);
  if (!last) return head;
  const cleaner = createCommitCleaner(secrets);
  // Cleaned before it is cut, since half a secret is not recognised.
  const subjectOf = (message: string) => {
    const [first = ""] = cleaner.cleanMessage(message).trim().split("\n", 1);
    return cut(first, MAX_SUBJECT_LENGTH, { mark: "" });
  };

  const subject = subjectOf(title);
  const subjects = new Set(commits.map(({ message }) => subjectOf(message)));
  const steps = [...subjects].filter((step) => step && step !== subject);
  const summary = [`${subject}\n`, steps.map((step) => `* ${step}\n`).join("")].filter(Boolean).join("\n");
  const message = commits.length === 1 ? last.message : summary;
  return writeCommit(cache, cleaner.clean({ ...asBot(last, bot), parents, message }), bot.key);
}
