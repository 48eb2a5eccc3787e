// Judges each request to a model against the limits, and counts what its answer used.
import type { Config } from "@forgehand/config";
import type { Logger } from "@forgehand/observability/log";
import type { SpendLimit } from "@forgehand/shared/domain";
import type { Meter, ModelCall, Reading } from "../parts.ts";
import { Refusal } from "../refusal.ts";
import { AnswerReader } from "./answer-reader.ts";
import { type OpenCharge, openCharge } from "./charge.ts";
import type { Ledger } from "./ledger.ts";
import { isInDollars, limitReached, refusalText } from "./limits.ts";
import { isPriced, type Pricing, pricingFor } from "./prices.ts";
import { totalOf } from "./usage.ts";

/** A connection that breaks this soon, with no answer, was one that the provider had already closed. */
const STALE_CONNECTION_MS = 1_000;
const NOTHING = { tokens: 0, usd: 0, estimated: false };

type Needs = { config: Pick<Config, "agents" | "projects">; ledger: Ledger; log: Logger };

/** A streamed chat gives its usage only when it is asked to. */
function askingForUsage({ api, body }: ModelCall): Reading["body"] {
  if (api !== "chat" || !body.stream) return undefined;
  const options = typeof body.stream_options === "object" ? body.stream_options : null;
  return { ...body, stream_options: { ...options, include_usage: true } };
}

export function createMeter({ config, ledger, log }: Needs): Meter {
  /** Charges whose final figures the database has not taken, with their runs. */
  const unstored = new Map<OpenCharge, string>();

  /** Null for a project that has no limit on spend. */
  function limitsOf({ grant }: ModelCall) {
    const limits = config.projects.get(grant.project)?.limits;
    return limits && (isInDollars(limits) || limits.itemTokens !== null) ? limits : null;
  }

  async function judge(call: ModelCall, pricing: Pricing): Promise<SpendLimit | null> {
    const { grant, model } = call;
    const limits = limitsOf(call);
    if (!limits) return null;
    if (isInDollars(limits) && !isPriced(pricing)) return { kind: "unpriced", agent: grant.agent ?? "", model };
    for (const [charge, runId] of unstored) {
      if (runId === grant.runId && !(await charge.close())) throw new Error("An earlier request is not counted yet.");
    }
    return limitReached(limits, await ledger.read(grant.runId, limits.dailyUsd === null ? null : grant.project));
  }

  async function follow(call: ModelCall, pricing: Pricing): Promise<Reading> {
    const { runId } = call.grant;
    const reader = new AnswerReader(call.api, call.chars);
    let isAnswered = false;
    let isFree = false;
    const charge = openCharge({ write: ledger.write, log }, runId, () => {
      if (isFree) return NOTHING;
      const { tokens, estimated, model, tier } = reader.count();
      return { tokens: totalOf(tokens), usd: pricing(tokens, model, tier), estimated };
    });

    async function settle(): Promise<void> {
      if (await charge.close()) return;
      unstored.set(charge, runId);
      void charge.done.then(() => unstored.delete(charge));
    }

    // If the gateway were killed between sending a request and storing its charge, no limit would ever see that request.
    if (limitsOf(call) && !(await charge.opened)) {
      isFree = true;
      await settle();
      throw new Error("The request could not be counted, so it was not sent.");
    }
    const sentAt = Date.now();

    return {
      body: askingForUsage(call),
      answered(status) {
        isAnswered = true;
        isFree = status >= 300;
      },
      async read(chunk) {
        const news = isFree ? "none" : reader.read(chunk);
        // Preparing the query would hold up the first byte, so the chunk goes ahead.
        if (news === "first") setImmediate(() => void charge.store());
        // The client may ask again as soon as it has this chunk, and at another gateway.
        if (news === "final") await settle();
      },
      end(how) {
        if (!isAnswered) isFree = how === "unsent" || Date.now() - sentAt < STALE_CONNECTION_MS;
        reader.end();
        return settle();
      },
    };
  }

  return async (call) => {
    const { grant, model, url } = call;
    const pricing = await pricingFor(config.agents.get(grant.agent ?? "")?.prices ?? null, model, url.href);
    const limit = await judge(call, pricing);
    if (!limit) return follow(call, pricing);
    await ledger.refuse(grant.runId, limit);
    throw new Refusal(402, refusalText(limit));
  };
}
