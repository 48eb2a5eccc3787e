import { type Config, warn } from "@forgehand/config";
import { type Delivery, watchDeliveries } from "@forgehand/forges";
import { createRedactor } from "@forgehand/shared/text";
import { checkRuns, type RunOptions } from "./base-run/index.ts";
import { judgeChat } from "./chat.ts";
import { examine, type Finding, within } from "./finding.ts";
import { judgeDataDir, readRecords } from "./postgres.ts";
import { checkForge } from "./projects.ts";
import { judgeProxy } from "./proxy.ts";
import { judgeRedis } from "./redis.ts";
import { takePort } from "./server.ts";
import { judgeSignIn } from "./sign-in.ts";
import { checkVm } from "./vms.ts";

const WEBHOOK_WAIT_MS = 10_000;
const MAX_DELIVERIES = 10_000;

export type Options = {
  tryLogins?: boolean;
  webhookWaitMs?: number;
  onFinding?: (finding: Finding) => void;
  /** Called once the quick checks are done. Without it, the projects' commands are not run. */
  beginRuns?: () => RunOptions;
};

/** Tries everything that the configuration names, side by side. Findings are told in a fixed order, as they are ready. */
export async function diagnose(config: Config, options: Options = {}): Promise<Finding[]> {
  const { tryLogins = true, webhookWaitMs = WEBHOOK_WAIT_MS, onFinding, beginRuns } = options;
  const deliveries: Delivery[] = [];
  function onDelivery(delivery: Delivery): void {
    if (deliveries.length < MAX_DELIVERIES) deliveries.push(delivery);
  }
  const [port, { database, ...records }] = await Promise.all([takePort(config, onDelivery), readRecords(config)]);
  const misses: unknown[] = [];
  // While the port is doctor's own, deliveries come straight to it.
  function missed(error: unknown): void {
    if (!port.isOurs) misses[0] ??= error;
  }
  const stopWatching = database && (await within(watchDeliveries(database.url, onDelivery, missed)).catch(() => null));
  const watch = {
    server: config.server,
    deliveries: port.isOurs || stopWatching ? deliveries : null,
    misses,
    waitMs: webhookWaitMs,
  };

  const proxy = judgeProxy(config.file);
  const parts: (Finding[] | Promise<Finding | Finding[]>)[] = [
    [
      { check: "data", subject: "installation", ...judgeDataDir(config) },
      { check: "port", subject: "installation", ...port.verdict },
      { check: "postgres", subject: "installation", ...records.verdict },
      ...(proxy ? [{ check: "proxy", subject: "installation", ...proxy }] : []),
    ],
    examine({ check: "redis", subject: "installation" }, () => judgeRedis(config.redisUrl)),
    records.problems.map(({ message, since }) => ({
      check: "problem",
      subject: "installation",
      ...warn(message, `Forgehand reported this at ${since}. It clears it once it is running and the cause is gone.`),
    })),
    ...[...config.forges.values()].map((forge) => checkForge(config, forge, watch)),
    ...[...config.forges.values()].map(({ oauth, ...forge }) =>
      oauth
        ? examine({ check: "sign-in", subject: `forges.${forge.name}` }, () => judgeSignIn(config, { ...forge, oauth }))
        : [],
    ),
    ...[...config.chats.values()].map((chat) =>
      examine({ check: "chat", subject: `chats.${chat.name}` }, () => judgeChat(config, chat)),
    ),
    ...[...config.vms.values()].map((vm) => checkVm(config, vm, records.vms, tryLogins)),
  ];

  const redact = createRedactor(config.secrets);
  const findings: Finding[] = [];
  function report({ message, remedy, ...rest }: Finding): void {
    const finding = { ...rest, message: redact(message), remedy: remedy && redact(remedy) };
    findings.push(finding);
    onFinding?.(finding);
  }
  try {
    for (const part of parts) for (const finding of [await part].flat()) report(finding);
  } finally {
    await port.release();
    await stopWatching?.();
    await database?.release();
  }
  // These can take minutes, so they come last, when Forgehand's port is free again.
  if (beginRuns) await checkRuns(config, { findings, records: records.vms }, beginRuns(), report);
  return findings;
}
