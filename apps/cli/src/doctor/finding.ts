import { fail, type Verdict } from "@forgehand/config";
import { explain, Fault, isFault } from "@forgehand/shared/fault";

/** `check` names what was tried, and `subject` the entry of the configuration that it was tried on. */
export type Topic = { check: string; subject: string };
/** `output` is the end of what a command that failed wrote. */
export type Finding = Topic & Verdict & { output?: string };

const DEADLINE_MS = 30_000;

export const hasFailure = (findings: Verdict[]) => findings.some(({ status }) => status === "fail");

export function failureOf(error: unknown): Verdict {
  if (!isFault(error)) return fail(explain(error), "Run it again. If this lasts, it is a bug in Forgehand.");
  return fail(error.message, error.remedy ?? "Mend that, and run it again.");
}

/** What runs out of time is left behind. Each request and program in it has a bound of its own. */
export async function within<T>(work: Promise<T>, deadlineMs = DEADLINE_MS): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const remedy = "Check the address, and any firewall or proxy on the way.";
  const late = new Fault("no_answer", `No answer came in ${deadlineMs / 1_000} s.`, { remedy });
  const deadline = new Promise<never>((_, reject) => (timer = setTimeout(() => reject(late), deadlineMs)));
  return Promise.race([work, deadline]).finally(() => clearTimeout(timer));
}

/** Makes one check, in bounded time. Whatever it throws is its failure. */
export async function examine(topic: Topic, look: () => Promise<Verdict>, deadlineMs?: number): Promise<Finding> {
  return { ...topic, ...(await within(look(), deadlineMs).catch(failureOf)) };
}
