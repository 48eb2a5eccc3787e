// What a run is given. That the sandbox and the gateway hold it to that is beyond a simulation: the stories test it.
import { KEY_PREFIX, mayReach } from "../model/access.ts";
import { HOSTS } from "../model/runs.ts";

export function agent_holds_no_secret(must) {
  const standIns = new Set();
  return {
    onAdmission(_, { run: { spec, access } }) {
      if (!spec) return;
      must(!JSON.stringify(access).includes(KEY_PREFIX), `run ${spec.number} was given a model's key`);
      must(!standIns.has(access.token), `run ${spec.number} was given the stand-in of an earlier run`);
      standIns.add(access.token);
      const isGiven = JSON.stringify(access.agent).includes(access.token);
      must(isGiven === Boolean(spec.task), `run ${spec.number} has ${isGiven ? "a" : "no"} way to the model`);
    },
  };
}

export function runs_are_sealed(must, restored) {
  const allowed = new Set(restored?.item.hosts?.allowed);
  return {
    onDecision(_, { accepted, words }) {
      if (accepted && words.means === "host") allowed.add(words.line.split(" ")[2]);
    },
    onAdmission({ config }, { run }) {
      for (const host of run.spec ? HOSTS : []) {
        const isAllowed = allowed.has(host) || config.hosts.includes(host);
        must(isAllowed || !mayReach(run, host), `run ${run.spec.number} can reach ${host}, which is not allowed`);
      }
    },
  };
}
