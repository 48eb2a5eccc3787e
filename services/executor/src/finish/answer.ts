import { kindOf } from "@forgehand/config";
import { findItem } from "@forgehand/db";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import { openCache, readFileAt } from "@forgehand/git";
import type { RunOutcome } from "@forgehand/shared/domain";
import type { Job } from "../job/job.ts";
import type { Progress } from "../job/progress.ts";
import { linkCitations } from "./citations.ts";

async function linked(job: Job, commit: string, summary: string): Promise<string> {
  const { config, repository } = job;
  const forge = job.forges(repository.forge).config;
  const cache = await openCache(config.dataDir, repository);
  // People may know the forge by another address than Forgehand does.
  const item = await findItem(job.db, config, job.run.itemId);
  const [, fromIssue] = /^(.*)\/(?:issues|pulls?)\/\d+$/.exec(item?.url ?? "") ?? [];
  return linkCitations(summary, {
    repositoryUrl: fromIssue ?? `${forge.url}/${repository.fullName}`,
    commit,
    pages: kindOf(FORGE_KINDS, forge).filePages,
    read: (path) => readFileAt(cache, commit, path),
  });
}

/** Gives an answer its links. It is worth having without them, so a failure here is only logged. */
export async function withLinks(job: Job, progress: Progress, outcome: RunOutcome): Promise<RunOutcome> {
  if (outcome.kind !== "result" || outcome.result.status !== "answer") return outcome;
  try {
    const summary = await linked(job, progress.start ?? progress.base, outcome.result.summary);
    return { kind: "result", result: { status: "answer", summary } };
  } catch (err) {
    job.log.warn({ err }, "An answer's citations were left without links");
    return outcome;
  }
}
