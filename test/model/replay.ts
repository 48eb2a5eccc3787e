import { decide, newItem } from "../../services/gate/src/rules/decide.ts";
import { POLICY } from "../../services/gate/src/testing/samples.ts";
import { choose, holdOn } from "../../services/vm/src/choose.ts";
import { FACTS, isOfPull, issueOf, timeOf } from "./to-code.ts";
import { same } from "./values.ts";
import { effectsOfCode, effectsOfModel, viewOfCode, viewOfModel, wishesIn } from "./views.ts";

export const CODE = { decide, holdOn, choose };

function agree(state, model, code) {
  if (same(model, code)) return;
  const differences = Object.keys({ ...model, ...code })
    .filter((key) => !same(model[key], code[key]))
    .map((key) => `${key} is ${JSON.stringify(model[key])} in the model and ${JSON.stringify(code[key])} in the code`);
  throw new Error(`The code departs from the model at step ${state.w.clock}: ${differences.join("; ")}`);
}

/** The runs that the vm service would start on the model's VM. */
function admitted(code, { queue, blocked, first }) {
  const block = blocked ? { number: 1, reason: "no disk" } : null;
  const conditions = { vm: "local", block, pauses: [], pausedAgents: new Map(), overBudget: new Map(), day: "" };
  const runs = queue.map(({ number, role }) => ({
    id: number,
    itemId: number === 0 ? "neighbour" : "ours",
    project: "app",
    agent: role === "checks" ? null : "coder",
    role,
  }));
  const chains = { holders: new Set(), free: new Map([["app", 1]]) };
  const room = { chains, slots: 1, taken: new Set(), agents: new Map(), firstItemId: first };
  const free = runs.filter((run) => !code.holdOn(run, conditions));
  return code.choose(free, room).map(({ run }) => run.id);
}

/** Puts each of a trace's decisions and admissions to the code, which keeps its own item. Gives the count of decisions. */
export function replay(states, code = CODE) {
  const [runs, given] = [new Map(), new Set()];
  let [item, lastClock, decisions] = [null, 0, 0];
  const read = (real, modelled, at) =>
    code.decide(real, { type: "issue.read", issue: issueOf(modelled), at: timeOf(at) }).item;

  states.forEach((state, index) => {
    const { clock } = state.w;
    const isRepeat = clock === lastClock;
    lastClock = clock;
    if (clock === 0) {
      const { policy, budget, tokenLimit } = state.w.gate;
      const { maxMilestones, ...gates } = policy;
      const autoApprove = maxMilestones > 0 ? { label: null, maxMilestones, paths: null } : undefined;
      const limits = { cycles: 2, budget: { runs: budget, tokens: tokenLimit } };
      const origin = { kind: isOfPull(state.w.gate) ? "pull" : "issue" };
      item = read(newItem({ ...POLICY, ...gates, autoApprove, ...limits }, origin), state.w.gate, 0);
      given.clear();
    }
    if (clock === 0 || isRepeat) return;

    const { tag } = state.lastAct;
    if (tag === "Admits") {
      const started = state.w.vm.running.map(({ number }) => number);
      agree(state, { started }, { started: admitted(code, states[index - 1].w.vm) });
    }
    if (tag !== "GateHandles") return;

    const { event: heard, at } = state.w.turn[0];
    // Intake reads a person's pull request again along with the news that it has closed or reopened.
    if (item.issue.open !== state.w.gate.theirsIsOpen) item = read(item, state.w.gate, at);
    const event = { ...FACTS[heard.tag](heard.value, item, runs), at: timeOf(at) };
    const decision = code.decide(item, event);
    item = decision.item;
    const specs = decision.effects.flatMap(({ spec }) => spec ?? []);
    for (const spec of specs) runs.set(spec.number, spec);
    const passedOn = [
      ...specs.flatMap(({ task }) => task?.feedback ?? []),
      ...item.feedback.answers,
      ...item.feedback.settled,
    ];
    for (const wish of wishesIn(passedOn)) given.add(wish);

    const expected = state.w.gate;
    agree(
      state,
      { ...viewOfModel(expected), effects: effectsOfModel(expected.effects) },
      { ...viewOfCode(item, given), effects: effectsOfCode(decision.effects, event) },
    );
    decisions++;
  });
  return decisions;
}
