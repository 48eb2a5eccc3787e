// Each export is a promise under its own name. It is given `must(holds, complaint)`, and returns any of
// `onDecision(world, turn)`, called before the effects are stored, `onAdmission(world, candidate)`,
// `afterStep(world)` and `atRest(world)`. `restored.ts` has those that hold after a restore.
export * from "./approvals.ts";
export * from "./evidence.ts";
export * from "./lives.ts";
export * from "./pulls.ts";
export * from "./reviews.ts";
export * from "./runs.ts";
export * from "./sealing.ts";
export * from "./talk.ts";
export * from "./their-pull.ts";
export * from "./vms.ts";
export * from "./words.ts";
export * from "./stalls.ts";
