import type { GatewayAccess, Service } from "@forgehand/queue";

export const SERVICE_NAMES = ["intake", "gate", "vm", "executor", "gateway", "publisher", "board"] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

type Loaders = Record<Exclude<ServiceName, "gateway">, () => Promise<Service<GatewayAccess>>>;

/**
 * In the order of their starts: first the publisher, whose work people wait to see, and last the board, which has no queue.
 * The gateway is not among them, since a process has one if it has an executor, whether or not it was named.
 */
export const loadService: Loaders = {
  publisher: async () => (await import("@forgehand/publisher")).publisher,
  intake: async () => (await import("@forgehand/intake")).intake,
  gate: async () => (await import("@forgehand/gate")).gate,
  vm: async () => (await import("@forgehand/vm")).vm,
  executor: async () => (await import("@forgehand/executor")).executor,
  board: async () => (await import("@forgehand/board")).board,
};
