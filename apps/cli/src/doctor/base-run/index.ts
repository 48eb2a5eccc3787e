import { existsSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { type Config, type ProjectConfig, skip, type VmConfig, warn } from "@forgehand/config";
import type { Context } from "@forgehand/queue";
import { isFault } from "@forgehand/shared/fault";
import { withLock } from "@forgehand/system";
import { failureOf, type Finding } from "../finding.ts";
import type { VmRecord } from "../postgres.ts";
import { isToolchainDue } from "../vms.ts";
import { createNarrator } from "./narrator.ts";
import { runOnBase } from "./run.ts";
import { withServices } from "./services.ts";
import { judgeRun } from "./verdicts.ts";

const LOCK_WAIT_MS = 1_000;
/** The checks that try what a run needs, by the subject that they are made on. */
const NEEDED = ["data", "postgres", "repository", "git"];

export type RunOptions = {
  /** Ends the run that is under way, after its teardown. */
  signal?: AbortSignal;
  onProgress?: (subject: string, line: string) => void;
};

type Known = { findings: Finding[]; records: VmRecord[] | null };
type Report = (finding: Finding) => void;

const topicOf = ({ name }: ProjectConfig) => ({ check: "run", subject: `projects.${name}` });

/** Runs each project's `install`, `setup` and `checks` on its base branch, one project at a time. */
export async function checkRuns(config: Config, known: Known, options: RunOptions, report: Report): Promise<void> {
  for (const vm of config.vms.values()) {
    const due = new Map<string, ProjectConfig>();
    for (const project of [...config.projects.values()].filter((each) => each.vm === vm.name)) {
      const obstacle = obstacleTo(project, vm, known);
      if (obstacle) report({ ...topicOf(project), ...skip(`Its commands were not run, since ${obstacle}.`) });
      else due.set(project.name, project);
    }
    if (due.size === 0 || options.signal?.aborted) continue;

    const untried = new Set(due.values());
    const record = known.records?.find(({ name }) => name === vm.name);
    try {
      await inOwnFolder(config, (dataDir) =>
        withServices({ ...config, projects: due }, { vm, record, dataDir }, async (context) => {
          for (const project of due.values()) {
            if (options.signal?.aborted) return;
            for (const finding of await checkRun(context, project, options)) report(finding);
            untried.delete(project);
          }
        }),
      );
    } catch (error) {
      for (const project of untried) report({ ...topicOf(project), ...judgeUnstarted(config, error) });
    }
  }
}

function obstacleTo(project: ProjectConfig, vm: VmConfig, { findings, records }: Known): string | null {
  const subjects = ["installation", topicOf(project).subject];
  const failed = findings.find(
    ({ subject, check, status }) =>
      (status === "fail" || status === "skip") &&
      (subject === `vms.${vm.name}` ? check !== "limits" : subjects.includes(subject) && NEEDED.includes(check)),
  );
  if (failed) return `the check "${failed.check}" of ${failed.subject} did not pass`;
  return isToolchainDue(vm, records) ? `the toolchain of vms.${vm.name} has yet to run` : null;
}

async function checkRun(context: Context, project: ProjectConfig, options: RunOptions): Promise<Finding[]> {
  const topic = topicOf(project);
  const narrator = createNarrator((line) => options.onProgress?.(topic.subject, line));
  try {
    const { base, end } = await runOnBase(context, project, narrator, options.signal);
    return judgeRun(project, base, end, narrator.step()).map((judged) => ({ ...topic, ...judged }));
  } catch (error) {
    return [{ ...topic, ...(options.signal?.aborted ? skip("The run was interrupted.") : failureOf(error)) }];
  }
}

/** These say nothing of whether real runs would work. */
function judgeUnstarted({ databaseUrl }: Config, error: unknown) {
  if (isFault(error, "lock_timeout")) {
    return warn("Its commands were not run, since another doctor is running them.", "Run doctor again after that one.");
  }
  if (!databaseUrl || !isFault(error, "postgres_unusable")) return failureOf(error);
  return warn(
    `Its commands were not run, for want of a throwaway database. ${error.message}`,
    "Give the role in DATABASE_URL the CREATEDB attribute, or install PostgreSQL 18 here.",
  );
}

/** The folder is on the disk that real runs use, and is the same each time, so that what one doctor leaves the next removes. */
async function inOwnFolder(config: Config, work: (folder: string) => Promise<void>): Promise<void> {
  const own = join(config.dataDir, "doctor");
  const made = [join(own, "held"), join(own, "waiting"), own, ...(existsSync(config.dataDir) ? [] : [config.dataDir])];
  try {
    await withLock(own, LOCK_WAIT_MS, () => work(join(own, "data")));
  } finally {
    // One that is not empty has come into use meanwhile.
    for (const folder of made) await rmdir(folder).catch(() => {});
  }
}
