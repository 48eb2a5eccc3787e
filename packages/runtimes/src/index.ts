export { GATEWAY_URL, withBridge } from "./bridge/files.ts";
export { type Links, openLinks } from "./bridge/links.ts";
export { awaitsHostKey, setupKey, setupOf, wasSetUpAs } from "./capabilities.ts";
export { installBoxIn, installFiles } from "./install/files.ts";
export { judgeLimits } from "./limits/doctor.ts";
export type { Share } from "./limits/limiter.ts";
export { ownMachine } from "./local/machine.ts";
export { collectingScript, commandFiles, invocationFiles, stateFiles, supervisedFiles } from "./machine/box.ts";
export type { LfsSupply } from "./machine/lfs.ts";
export {
  type BoxFiles,
  listRuns,
  openRun,
  removeCaches,
  removeFolder,
  removeSharedPackages,
  type RunHandle,
} from "./machine/lifecycle.ts";
export { type Confinement, isContactLost, type Machine, type Reach, readAccount } from "./machine/machine.ts";
export { type LocatedRun, Location, type TrialMachine, type VmSetup } from "./machine/runtime.ts";
export { assignments, BRIDGE_PORT } from "./machine/shell.ts";
export { HaltReason, type RunSnapshot } from "./machine/snapshot.ts";
export { readFiles, readVariables } from "./machine/user-settings.ts";
export { openWatches, type Watches } from "./machine/watches.ts";
export { openRuntimes, type Runtimes } from "./open.ts";
