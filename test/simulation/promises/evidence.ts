import { pullOf } from "../model/commits.ts";
import { activeRuns, isEvidence } from "../world.ts";

export function evidence_is_earned(must) {
  /** What the checks have done on the base, since the last commit reached a pull request. */
  let seen = {};
  /** The commits that reached a pull request while the project had checks. */
  const hadChecks = new Set();
  let lostChecks = false;
  return {
    onDecision(world, { event, ended, evidence, all }) {
      const { story } = world;
      lostChecks ||= hadChecks.size > 0 && !world.policy.hasChecks;
      if (event.tests) hadChecks.add(event.head ?? pullOf(world, event.pull.number).first);
      must(!evidence || (story.live && !story.stopped && hadChecks.size > 0), "evidence was sought unasked");
      must(!(evidence && world.theirs), "evidence was sought among a person's changes");
      if (ended && event.run === seen.run && event.outcome.checks)
        seen[ended.spec.tests ? "withTests" : "alone"] = event.outcome.checks[0]?.exitCode;
      if (evidence?.tests) seen = { head: evidence.tests.head };
      if (evidence) seen.run = evidence.number;
      for (const { text } of all("evidence.show")) {
        const isNamed = text.includes(`for ${seen.head?.slice(0, 10)}\n`);
        const isProof = isNamed && seen.withTests === 1 && seen.alone === 0;
        must(!text.includes("**The new tests fail") || isProof, "the tests were said to fail, with no proof");
        must(!text.includes("pass anyway") || (isNamed && seen.withTests === 0), "the tests were said to pass unseen");
      }
    },
    afterStep(world) {
      must(!world.story.stopped || !activeRuns(world).some(isEvidence), "evidence is sought after a stop");
    },
    atRest(world) {
      const [, number] = /Waiting for review\.\*\* \[#(\d+)\]/.exec(world.forge.status) ?? [];
      const pull = pullOf(world, Number(number));
      if (pull?.state !== "open" || !hadChecks.has(pull.tip) || world.forge.deleted || world.theirs) return;
      // The merge does not wait for it, so nobody is asked to lift what holds its run.
      if ((world.vm.block || world.vm.paused) && activeRuns(world).some(isEvidence)) return;
      must(pull.evidence?.includes(pull.tip.slice(0, 10)), `#${number} has no word on ${pull.tip}: ${pull.evidence}`);
      must(!pull.evidence.includes("no finding") || lostChecks, `#${number} never got its finding`);
    },
  };
}
