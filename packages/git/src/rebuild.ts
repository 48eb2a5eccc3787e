// Rebuilds work that has not been pushed on top of commits that came meanwhile. Nothing that was pushed is rewritten.
import type { Work } from "@forgehand/shared/domain";
import { newestCommits, writeCommit, writeMerge } from "./commits.ts";
import { type Committer, lineFor } from "./committer.ts";
import { isAncestor, mergeBases, mergeTrees } from "./merge.ts";
import { git } from "./run-git.ts";

/** `work` has conflict markers in the files of `conflicts`. */
export type Rebuilt = { work: Work; conflicts: string[] };
type Tips = { tip: string; baseTip: string };

const treeOf = (cache: string, commit: string) => git(cache, ["rev-parse", `${commit}^{tree}`]);

async function workAt(cache: string, head: string, baseTip: string, onto?: string): Promise<Work> {
  const [base = baseTip] = await mergeBases(cache, head, baseTip);
  return { base, head, changed: (await treeOf(cache, head)) !== (await treeOf(cache, base)), ...(onto && { onto }) };
}

/** One commit in the place of `from..head`, with their messages and the last one's author. */
async function replace(
  cache: string,
  from: string,
  head: string,
  place: { tree: string; parents: string[] },
  bot: Committer,
): Promise<string> {
  const commits = await newestCommits(cache, { head, not: [from, ...place.parents] }, 20);
  const last = commits.at(-1);
  if (!last) throw new Error(`There is no commit between ${from} and ${head}.`);
  const message = commits.map((commit) => commit.message.trim()).join("\n\n") + "\n";
  return writeCommit(cache, { ...last, ...place, committer: lineFor(bot, last.committer), message }, bot.key);
}

/** The parents of a commit on `onto`. The base is one of them when the work has merged a newer one. */
export async function parentsOn(cache: string, onto: string, base: string): Promise<string[]> {
  return (await isAncestor(cache, base, onto)) ? [onto] : [onto, base];
}

/** Takes in what people did to the branch, a force push included. Null when they did nothing. */
export async function takeBranch(
  cache: string,
  work: Work,
  { tip, baseTip }: Tips,
  bot: Committer,
): Promise<Rebuilt | null> {
  const from = work.onto ?? work.base;
  if (tip === from) return null;
  if (work.head === from || (await isAncestor(cache, work.head, tip)))
    return { work: await workAt(cache, tip, baseTip, tip), conflicts: [] };
  if ((await isAncestor(cache, tip, work.head)) && (await isAncestor(cache, from, tip)))
    return { work: { ...work, onto: tip }, conflicts: [] };

  const { tree, conflicts } = await mergeTrees(cache, {
    from: [from],
    ours: work.head,
    theirs: tip,
    theirName: "pushed meanwhile",
  });
  const head = await replace(cache, from, work.head, { tree, parents: await parentsOn(cache, tip, work.base) }, bot);
  return { work: await workAt(cache, head, baseTip, tip), conflicts };
}

/** Merges the base into the branch. Null unless they conflict. */
export async function takeBase(
  cache: string,
  { tip, baseTip }: Tips,
  baseName: string,
  bot: Committer,
): Promise<Rebuilt | null> {
  const from = await mergeBases(cache, tip, baseTip);
  if (from.length === 0 || from.includes(baseTip) || from.includes(tip)) return null;
  const { tree, conflicts } = await mergeTrees(cache, { from, ours: tip, theirs: baseTip, theirName: baseName });
  if (conflicts.length === 0) return null;
  const message = `Merge ${baseName} and resolve its conflicts\n`;
  const head = await writeMerge(cache, { tree, parents: [tip, baseTip], message }, bot);
  return { work: await workAt(cache, head, baseTip, tip), conflicts };
}

/** What of the work lies beyond the merged commit, on the new base, or null. A deleted branch has no `tip`. */
export async function takeMerge(
  cache: string,
  work: Work,
  { merged, baseTip, tip }: { merged: string; baseTip: string; tip?: string },
  bot: Committer,
): Promise<Rebuilt | null> {
  if (await isAncestor(cache, work.head, merged)) return null;
  // If what merged is not below the work, a person changed the branch, and only what was never pushed is left over.
  // So it is if they wound it back: a push that only came too late would still be on the branch.
  const pushed = work.onto ?? work.base;
  const isWoundBack = tip !== undefined && !(await isAncestor(cache, pushed, tip));
  const from = !isWoundBack && (await isAncestor(cache, merged, work.head)) ? merged : pushed;
  if (from === work.head) return null;
  const { tree, conflicts } = await mergeTrees(cache, {
    from: [from],
    ours: work.head,
    theirs: baseTip,
    theirName: "already merged",
  });
  if (conflicts.length === 0 && tree === (await treeOf(cache, baseTip))) return null;
  const head = await replace(cache, from, work.head, { tree, parents: [baseTip] }, bot);
  return { work: await workAt(cache, head, baseTip), conflicts };
}
