// Faults in admission, in the order of writes, and in what a run is given.
import { CODE } from "../code.ts";

const { holdOn, choose, planAccess, addBridge } = CODE;

const overlooking = (conditions) => ({ holdOn: (run, real) => holdOn(run, { ...real, ...conditions }) });

function keepingOneStandIn(...given) {
  const access = planAccess(...given);
  return JSON.parse(JSON.stringify(access).replaceAll(access.token, "the-only-stand-in"));
}

const BROKEN = [
  ["blocked_vm_runs_nothing", "a vm service that overlooks a block", overlooking({ block: null })],
  [
    "blocked_vm_runs_nothing",
    "a vm service that lets the checks through a block",
    { holdOn: (run, all) => run.agent && holdOn(run, all) },
  ],
  ["blocked_vm_runs_nothing", "a vm service that overlooks a pause", overlooking({ pauses: [] })],
  ["blocked_vm_runs_nothing", "a vm service that overlooks a used-up quota", overlooking({ pausedAgents: new Map() })],
  ["blocked_vm_runs_nothing", "a vm service that overlooks the daily limit", overlooking({ overBudget: new Map() })],
  [
    "bounded",
    "a vm service that forgets the slots in use",
    { choose: (runs, room) => choose(runs, { ...room, taken: new Set() }) },
  ],
  ["never_stuck", "a publisher that lets no write pass a refused one", { needsEarlier: () => true }],
  [
    "agent_holds_no_secret",
    "an executor that hides only the run's own agent's key",
    {
      planAccess: (config, parties, links) =>
        planAccess({ ...config, agents: new Map([...config.agents].slice(0, 1)) }, parties, links),
    },
  ],
  ["agent_holds_no_secret", "an executor that gives every run the same stand-in", { planAccess: keepingOneStandIn }],
  [
    "runs_are_sealed",
    "an executor that opens every host once one is allowed",
    {
      addBridge: (access, confinement, box, hosts) =>
        addBridge(access, confinement, box, hosts.length > 0 ? ["*.example.org", "*.example.net"] : []),
    },
  ],
];

export const IN_SERVICES = BROKEN.map((row) => [...row, "issue"]);
