// Gitea's combined status keeps one row for each name, though two workflows can have jobs of one name. So this reads
// the commit's whole history of statuses, and tells jobs apart by their links.
import { z } from "zod";
import { rowId, webUrl } from "../answers.ts";
import type { CommitStatus } from "../forge.ts";
import { byId } from "../shapes.ts";
import { withDistinctNames } from "../status-names.ts";

export const JOB_LINK = /\/actions\/runs\/(\d{1,15})\/jobs\/(\d{1,15})$/;
/** Actions reports a cancelled job as a failure. Only its description, which differs by version, says otherwise. */
const CANCELLED = /^(?:Has been cancelled$|Cancell?ed after |Cancell?ing$)/;
const QUEUED = /^(?:Waiting to run|Blocked by required conditions)$/;

export const statusRow = z.object({
  id: rowId,
  context: z.string(),
  // Gitea stores any word that it is given.
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
});
type Row = z.infer<typeof statusRow>;

function stateOf({ status, description }: Row): CommitStatus["state"] {
  if (status === "pending") return "pending";
  return (status === "failure" || status === "error") && !CANCELLED.test(description) ? "failed" : "ended";
}

const runOf = (row: Row) => JOB_LINK.exec(row.target_url)?.[1];

/**
 * From Gitea 1.27, a rerun gives a run's jobs new ids, and so new links. A job that appears after its namesake in the run
 * has ended is that job again.
 */
function dropEarlierAttempt(jobs: Map<string, Row>, row: Row): void {
  if (jobs.has(row.target_url)) return;
  const earlier = [...jobs.values()].find((each) => runOf(each) === runOf(row) && each.status !== "pending");
  if (earlier) jobs.delete(earlier.target_url);
}

/** The newest row of each job, in the order in which the jobs of each name began. */
function standingRows(history: Row[]): Row[] {
  const firstOfRun = new Map<string, Row>();
  const byName = new Map<string, Map<string, Row>>();
  // Before Gitea 1.26, and on Forgejo, a link gives the job's place in its run, from 0.
  const linksById = !history.some((row) => JOB_LINK.exec(row.target_url)?.[2] === "0");
  for (const row of history) {
    const run = runOf(row);
    const first = run ? (firstOfRun.get(run) ?? row) : row;
    if (run) firstOfRun.set(run, first);
    const jobs = byName.get(row.context) ?? new Map<string, Row>();
    if (linksById) dropEarlierAttempt(jobs, row);
    for (const [link, earlier] of jobs) {
      if (link === row.target_url) continue;
      // The workflows of one event are queued together. A run that was queued after a job's end is that job anew.
      const isAnew = QUEUED.test(first.description) && first.id > earlier.id && earlier.status !== "pending";
      if (isAnew || !run || !runOf(earlier)) jobs.delete(link);
    }
    byName.set(row.context, jobs.set(row.target_url, row));
  }
  return [...byName.values()].flatMap((jobs) => [...jobs.values()]);
}

/** `web` is the repository's page, since Actions gives only a path. */
export function statusesOf(history: Row[], web: string): CommitStatus[] {
  const statuses = standingRows(history.toSorted(byId)).map((row) => ({
    id: String(row.id),
    name: row.context,
    state: stateOf(row),
    description: row.description,
    url: row.target_url && URL.canParse(row.target_url, web) ? webUrl(new URL(row.target_url, web).href) : null,
  }));
  return withDistinctNames(statuses).sort((one, other) => Number(one.id) - Number(other.id));
}
