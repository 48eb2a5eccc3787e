import { kindOf } from "@forgehand/config";
import { type EffectOf, isForgeHead, type Violation } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { allInOrder } from "@forgehand/shared/promises";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import {
  fetchBranch,
  findTip,
  type ForgeRemote,
  gitFault,
  type LfsContent,
  mergeBases,
  tryTransfer,
  unresolvedIn,
  uploadLfs,
} from "@forgehand/git";
import { findPersonsPull, requireProject } from "@forgehand/db";
import type { Job } from "./job.ts";
import { lfsOfPush } from "./lfs.ts";
import { type LocalCopy, loadCommits, locateRemote } from "./load-work.ts";
import { checkPolicy } from "./policy/index.ts";

/** Git knows a repository only by its name, which another one can take. After this long, the name is read again. */
const NAME_TRUSTED_MS = 1_000;

export type Push = EffectOf<"pull.publish" | "work.park" | "work.push">;

/** The path policy refused the work, and nothing was pushed. */
export class WorkRefused extends Fault {
  readonly violations: Violation[];

  constructor(violations: Violation[]) {
    super("work_refused", violations.map(({ path, why }) => `${JSON.stringify(path)} ${why}`).join("\n"));
    this.violations = violations;
  }
}

/** The forge refused a workflow file that is on none of its branches. The work need not have touched it. */
export class WorkflowsRefused extends Fault {
  readonly folder: string;

  constructor(message: string, { folder, remedy }: { folder: string; remedy: string }) {
    super("push_refused", message, { remedy });
    this.folder = folder;
  }
}

/** Work that the path policy has let through. Only `judge` makes one, and nothing else can be pushed. */
type Judged = LocalCopy & { branch: string; head: string; objects: LfsContent[] };

/** Does all that a push needs but writing, and gives the function that writes. */
export async function preparePush(job: Job, push: Push): Promise<() => Promise<void>> {
  const locatedAt = performance.now();
  const remote = locateRemote(job);
  const judging = loadCommits(job, push, remote).then((cache) => judge(job, cache, remote, push));
  // A repository that takes no pushes is told before any fault of the work's.
  const [, judged] = await allInOrder([remote, judging]);
  return async () => {
    const isStale = performance.now() - locatedAt > NAME_TRUSTED_MS;
    if (await pushJudged(job, isStale ? { ...judged, remote: await locateRemote(job) } : judged)) return;
    throw new Fault("push_refused", `The push to ${push.branch} failed: the branch exists, with other commits on it.`);
  };
}

export async function pushWork(job: Job, push: Push): Promise<void> {
  const send = await preparePush(job, push);
  await send();
}

/** Where work on a fork's commits left the base branch. A pull request's bare head does not say so itself. */
async function forkPointOf(job: Job, cache: string, remote: Promise<ForgeRemote>, { base, work }: Push) {
  if (!(await findPersonsPull(job.context.db, job.itemId))?.isFork) return undefined;
  if (!isForgeHead(work)) return work.base;
  const baseTip = await fetchBranch(cache, await remote, base, job.lease.signal);
  return (await mergeBases(cache, work.head, baseTip))[0] ?? baseTip;
}

/**
 * Puts the work on its branch, if the path policy lets it. It never forces, so it is safe to repeat and cannot undo
 * anybody's commits: false means that the branch has some which the work lacks.
 */
export async function pushLoaded(job: Job, { cache, remote }: LocalCopy, push: Push): Promise<boolean> {
  return pushJudged(job, await judge(job, cache, Promise.resolve(remote), push));
}

/** Throws `WorkRefused`. */
async function judge(job: Job, cache: string, remote: Promise<ForgeRemote>, push: Push): Promise<Judged> {
  const { branch, work, scope } = push;
  const { config } = job.context;
  const { protectedPaths } = requireProject(config, job.repository);
  const lfs = lfsOfPush(job, remote);
  const forkedAt = await forkPointOf(job, cache, remote, push);
  const rules = { scope, protectedPaths, secrets: config.secrets, lfs, forkedAt };
  const [unresolved, refused] = await Promise.all([
    unresolvedIn(cache, work.head),
    checkPolicy(cache, { head: work.head, not: work.onto ? [work.base, work.onto] : [work.base] }, rules),
  ]);
  const violations = [
    ...unresolved.map((path) => ({ path: job.redact(path), why: "still has conflict markers", allowable: false })),
    ...refused,
  ];
  if (violations.length > 0) throw new WorkRefused(violations.slice(0, 100));
  return { cache, remote: await remote, branch, head: work.head, objects: lfs.checked };
}

async function pushJudged(job: Job, { cache, remote, branch, head, objects }: Judged): Promise<boolean> {
  const { signal } = job.lease;
  await uploadLfs(remote, objects, signal);

  // Always a full branch ref: on Gitea, a push to refs/for/… opens a pull request by itself.
  const refspec = `${head}:refs/heads/${branch}`;
  const result = await tryTransfer(cache, remote, { command: ["push", "--porcelain"], refspec, signal });
  if (result.ok) return true;

  const rejection = /^!\t\S+\t(.*rejected.*)$/m.exec(result.stdout)?.[1];
  if (!rejection) throw gitFault(["push"], result);
  // The push of a process that has since died may have won the race for the same ref.
  if ((await findTip(cache, remote, branch, signal)) === head) return true;
  if (/fetch first|non-fast-forward/.test(rejection)) return false;
  const said = result.stderr.split("\n").filter((line) => /^remote: \S/.test(line));
  const message = [`The push to ${branch} failed: ${rejection}`, ...said.slice(-10)].join("\n");
  const right = kindOf(FORGE_KINDS, job.forge.config).workflowRight;
  throw right?.refusal.test(message) ? new WorkflowsRefused(message, right) : new Fault("push_refused", message);
}
