/**
 * Intake has `poll`, `sync` and `hear`, so that a burst of one cannot hold up the others. The publisher also has `chat`,
 * so that a chat which hangs takes no worker from a pull request.
 */
export const QUEUE_NAMES = ["poll", "sync", "merges", "hear", "gate", "vm", "executor", "publisher", "chat"] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/** A wake-up that a transaction has earned, to be sent once it has committed. */
export type WakeUp = { queue: QueueName; group: string; reason: string };
