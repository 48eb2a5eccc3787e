// A change over `limits.changeSize` stays on its VM, and a person is asked. The run that goes on from there begins with it.
import { MAX_CHANGE_BYTES, sizeText } from "@forgehand/config";
import { projectOf } from "@forgehand/db";
import { type AgentRun, RunSpec, writes } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import type { Job } from "./job.ts";
import { Progress } from "./progress.ts";

/** The run whose folder holds the change, and the commit that it builds on. */
export type Oversized = { runId: string; vm: string; base: string };

/** A run whose project has left the configuration is given the benefit of the doubt. */
export const changeLimitOf = ({ config, repository }: Job) =>
  projectOf(config, repository)?.limits.changeSize ?? MAX_CHANGE_BYTES;

export function overLimit(bytes: number, limit: number): string {
  const remedy = `Say what to leave out${bytes <= MAX_CHANGE_BYTES ? ", or raise that" : ""}.`;
  return `The change is kept, but at ${sizeText(bytes)} it is over limits.changeSize (${sizeText(limit)}). ${remedy}`;
}

/** The run as its agent is told of it. */
export function withOversizedNote(spec: AgentRun, limit: number): AgentRun {
  const note = [
    "An earlier run's change was too large to hand in. It is staged in the checkout, so go on from it.",
    `A change may now be up to ${sizeText(limit)}, compressed.`,
    "Before you commit, `git rm -f` what does not belong in the repository, such as build output.",
  ].join(" ");
  return { ...spec, task: { ...spec.task, feedback: [...spec.task.feedback, note] } };
}

/** Null unless this run goes on where one with such a change ended. After `retry` it has another memory, and so does not. */
export async function findOversized({ db, run, spec }: Job): Promise<Oversized | null> {
  if (spec.role === "checks" || !writes(spec.role) || spec.memory === undefined) return null;
  const marked = ["left", "settled"].map((equals) => ({ progress: { progress: { path: ["oversized"], equals } } }));
  const last = await db.run.findFirst({
    where: { itemId: run.itemId, number: { lt: run.number }, OR: marked },
    orderBy: { number: "desc" },
    select: { id: true, vm: true, spec: true, progress: true },
  });
  if (!last) return null;
  const [earlier, { oversized, base }] = [RunSpec.parse(last.spec), Progress.parse(last.progress?.progress)];
  const goesOn = earlier.role !== "checks" && earlier.memory === spec.memory && earlier.from?.head === spec.from?.head;
  return goesOn && oversized === "left" ? { runId: last.id, vm: last.vm, base } : null;
}

/** Starting without the change is for a person to decide. */
export async function handOnOversized({ handle, run }: Job, draft: string, { runId, vm }: Oversized): Promise<void> {
  if (await handle.inheritBundle(draft, runId)) return;
  throw new Fault(
    "bad_bundle",
    `The change that was too large was kept on the VM ${vm}, and is not on ${run.vm} now.`,
    {
      remedy: "`retry` does the step again without it.",
    },
  );
}
