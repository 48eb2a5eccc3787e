export type { QueueName, WakeUp } from "@forgehand/db";
export { acquireLease, endPauses, type Lease } from "./lease.ts";
export * from "./leased-groups.ts";
export * from "./queues.ts";
export * from "./backoff.ts";
export * from "./counters.ts";
export * from "./deaths.ts";
export * from "./service.ts";
