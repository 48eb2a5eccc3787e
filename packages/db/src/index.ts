export * from "./ask-timers.ts";
export * from "./chat-renames.ts";
export * from "./chats.ts";
export * from "./connect.ts";
export type {
  ChatEvent,
  WorkRequest,
  Effect as EffectRow,
  Merge,
  PullRequest,
  Repository,
  Run,
  Schedule,
  Vm,
} from "./generated/client.ts";
export { Prisma } from "./generated/client.ts";
export * from "./failing-steps.ts";
export * from "./grants.ts";
export * from "./group-names.ts";
export * from "./hints.ts";
export * from "./history.ts";
export * from "./holds.ts";
export * from "./inbox.ts";
export * from "./item-budget.ts";
export * from "./item-records.ts";
export * from "./items.ts";
export * from "./json.ts";
export { expectMigrated, migrate } from "./migrate.ts";
export * from "./vm-commands.ts";
export { readOutcomes } from "./outcomes/index.ts";
export * from "./persons-pull.ts";
export { isPresent } from "./presence.ts";
export * from "./problems.ts";
export * from "./replicas.ts";
export * from "./refused-hosts.ts";
export * from "./repositories.ts";
export * from "./requests.ts";
export * from "./run-log.ts";
export * from "./schedules.ts";
export { unindexedItems } from "./search/find.ts";
export { searchEntry } from "./search/terms.ts";
export * from "./set-aside.ts";
export * from "./spend.ts";
export * from "./tokens.ts";
export * from "./usage.ts";
export * from "./sent-asks.ts";
export * from "./vms.ts";
export * from "./wake-up.ts";
