import { fail, ok, type ProjectConfig, type Verdict, warn } from "@forgehand/config";
import type { CheckResult, RunEnd } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";

const LINES_SHOWN = 15;
const MAX_QUOTED = 200;
/** What a shell gives for a command that cannot be started, is not found or was killed. */
const CANNOT_RUN = [126, 127, 137];

/** `output` is the end of what a command that failed wrote. */
type Judged = Verdict & { check: string; output?: string };

const endOf = (excerpt: string) => excerpt.split("\n").slice(-LINES_SHOWN).join("\n");

/** `step` is the last that the run began. */
export function judgeRun(project: ProjectConfig, base: string, end: RunEnd, step: string): Judged[] {
  const { refusedHosts = [], lacking = [] } = end;
  const entry = `projects.${project.name}`;
  const findings = judgeOutcome(project, base, end, step).map((verdict) => ({ check: "run", ...verdict }));
  if (refusedHosts.length > 0) {
    const judge = findings.every(({ status }) => status === "ok") ? warn : fail;
    const remedy = `Add those that the project needs to ${entry}.network.allow.`;
    findings.push({ check: "network", ...judge(`The run was kept from ${refusedHosts.join(", ")}.`, remedy) });
  }
  const remedy = "Work goes on without it. Mend that if the project's commands or its agent need it.";
  return [...findings, ...lacking.map(({ path, why }) => ({ check: "checkout", ...warn(`${path} ${why}`, remedy) }))];
}

function judgeOutcome(
  project: ProjectConfig,
  base: string,
  { outcome }: RunEnd,
  step: string,
): Omit<Judged, "check">[] {
  const entry = `projects.${project.name}`;
  const needs = `A run has only the programs on the PATH of the VM ${project.vm}, and the variables in ${entry}.env.`;
  if (outcome.kind === "failed") {
    const { headline, excerpt } = outcome.failure;
    const remedy = `No work can start until that is mended. ${needs}`;
    return [{ ...fail(`The run on ${base} failed at "${step}". ${headline}`, remedy), output: endOf(excerpt) }];
  }
  if (outcome.kind === "unworkable") return [fail(outcome.reason, "Mend that, and run doctor again.")];
  if (outcome.kind !== "checked") {
    return [
      fail(`The run on ${base} was cut short at "${step}".`, "See whether the VM restarted, and run doctor again."),
    ];
  }

  const failed = outcome.checks.filter(({ exitCode, timedOut }) => exitCode !== 0 || timedOut);
  if (failed.length > 0)
    return failed.map((check) => ({ ...judgeCheck(check, base, needs), output: endOf(check.excerpt) }));
  const ran = [
    project.install && "install",
    project.setup.length > 0 && "setup",
    outcome.checks.length > 0 && "checks",
  ];
  const passed = new Intl.ListFormat("en-GB").format(ran.flatMap((name) => name || []));
  return [ok(`A run on the VM ${project.vm} checked ${base} out${passed && `, and passed ${passed}`}.`)];
}

/** A check that runs and fails may be just what the first issue is to mend. */
function judgeCheck({ command, exitCode, timedOut }: CheckResult, base: string, needs: string): Verdict {
  const check = `The check "${cut(command, MAX_QUOTED)}"`;
  if (timedOut) {
    return fail(`${check} does not end on ${base}. ${timedOut}`, "Have it run once and exit, or raise that limit.");
  }
  if (CANNOT_RUN.includes(exitCode)) return fail(`${check} cannot run on ${base}: it exits with ${exitCode}.`, needs);
  return warn(
    `${check} fails on ${base} itself, with exit code ${exitCode}.`,
    `Work is published only if it makes this check pass. ${needs}`,
  );
}
