import { Fault } from "@forgehand/shared/fault";
import { type CommonOptions, loadConfig } from "../config.ts";
import type { RunOptions } from "../doctor/base-run/index.ts";
import { hasFailure } from "../doctor/finding.ts";
import { diagnose } from "../doctor/index.ts";
import { createPrinter, summary } from "../doctor/report.ts";
import { asJson } from "../output/text.ts";
import { shutdownSignal } from "../signals.ts";

type Flags = CommonOptions & { skipLogin?: boolean; skipRun?: boolean; webhookWait: number };

export async function doctor(options: Flags): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const printer = options.json ? undefined : createPrinter();
  if (printer && process.stdout.isTTY) console.log("Trying each part. A webhook or a login can take a while.\n");
  let signal: AbortSignal | undefined;
  function beginRuns(): RunOptions {
    if (printer) console.log("\nRunning each project's commands on its base branch. --skip-run skips this.\n");
    // A run outlives the process that began it, so from here on Ctrl-C must end it first.
    signal = shutdownSignal("SIGHUP");
    return { signal, onProgress: printer?.progress };
  }
  const findings = await diagnose(config, {
    tryLogins: !options.skipLogin,
    webhookWaitMs: options.webhookWait * 1_000,
    onFinding: printer?.finding,
    beginRuns: options.skipRun ? undefined : beginRuns,
  });
  if (signal?.aborted) throw new Fault("check_failed", "Doctor was interrupted before it had tried everything.");
  const failed = hasFailure(findings);
  console.log(options.json ? asJson({ ok: !failed, findings }) : failed ? "" : `\n${summary(findings)}`);
  if (failed) throw new Fault("check_failed", summary(findings));
}
