// Without the right to write workflows, a forge takes only workflow files that one of its branches has. Work that began
// before the base's workflows changed still has the old ones, and can be pushed only once it has merged the base.
import { explain } from "@forgehand/shared/fault";
import { fetchBranch, git, mergeBases, mergeTrees, type Rebuilt, writeMerge } from "@forgehand/git";
import { committerOf } from "./committer.ts";
import { type Job, type Outcome, report } from "./job.ts";
import { type LocalCopy, loadWork, packWork } from "./load-work.ts";
import { type Push, WorkflowsRefused } from "./push.ts";

/** The work with the base merged in. Null unless the base's workflows have changed since they parted. */
export async function withNewWorkflows(
  job: Job,
  copy: LocalCopy,
  { base, work }: Push,
  folder: string,
): Promise<Rebuilt | null> {
  const { cache, remote } = copy;
  const baseTip = await fetchBranch(cache, remote, base, job.lease.signal);
  const from = await mergeBases(cache, work.head, baseTip);
  const [parting] = from;
  if (!parting || !(await git(cache, ["diff-tree", "--name-only", parting, baseTip, "--", folder]))) return null;

  const { tree, conflicts } = await mergeTrees(cache, { from, ours: work.head, theirs: baseTip, theirName: base });
  const message = `Merge ${base} for its changed workflows\n`;
  const parents = [work.head, baseTip];
  const head = await writeMerge(cache, { tree, parents, message }, await committerOf(job));
  const changed = tree !== (await git(cache, ["rev-parse", `${baseTip}^{tree}`]));
  return { work: { ...work, base: baseTip, head, changed }, conflicts };
}

/** Hands the merge to the gate, since no commit is pushed unchecked. Any other failure is thrown again. */
export async function reportStaleWorkflows(job: Job, push: Push, error: unknown): Promise<Outcome> {
  if (!(error instanceof WorkflowsRefused)) throw error;
  const copy = await loadWork(job, push);
  const merged = await withNewWorkflows(job, copy, push, error.folder);
  if (!merged) throw error;
  const { work, conflicts } = merged;
  const updated = { from: push.work.head, work, conflicts: conflicts.slice(0, 200).map(job.redact) };
  const fact = { type: "pull.refused", branch: push.branch, reason: job.redact(explain(error)), updated } as const;
  return { ...report(job, "refused", fact), bundle: await packWork(copy.cache, work) };
}
