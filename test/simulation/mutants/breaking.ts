// Ways to make a broken gate out of the real one.
import { decide } from "../../../services/gate/src/rules/decide.ts";

export const misreading = (change) => (item, event) => decide(item, { ...event, ...change(event, item) });
export const forgetting = (change) => (item, event) => decide({ ...item, ...change(item, event) }, event);
export const without = (type) => (item, event) => {
  const decision = decide(item, event);
  return { ...decision, effects: decision.effects.filter((effect) => effect.type !== type) };
};
export const withPolicy = (change) => forgetting(({ policy }) => ({ policy: { ...policy, ...change } }));
export const rewriting = (change) => (item, event) => {
  const decision = decide(item, event);
  return { ...decision, effects: change(decision.effects, item, event) };
};
export const changing = (type, change) =>
  rewriting((effects) => effects.map((each) => (each.type === type ? { ...each, ...change(each) } : each)));
export const forgettingOfAttempt = (change) =>
  forgetting(({ attempt }, event) => attempt && { attempt: { ...attempt, ...change(attempt, event) } });
export const forgettingOfPull = (change) => forgettingOfAttempt(({ pull }) => pull && { pull: { ...pull, ...change } });

/** Rows of `[promise, what it does wrong, decide, setting]`, as mutants. */
export const gates = (rows, usual) =>
  rows.map(([promise, fault, broken, setting = usual]) => [
    promise,
    `a gate that ${fault}`,
    { decide: broken },
    setting,
  ]);
