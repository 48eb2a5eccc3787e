import type { UsageRow } from "@forgehand/shared/api";
import { listUsage } from "@forgehand/db";
import type { CommonOptions } from "../config.ts";
import { asJson, dollars, number, table } from "../output/text.ts";
import { periodStart } from "../period.ts";
import { reading } from "./reading.ts";

function usageReport(rows: UsageRow[], { since, by }: { since: string; by: string }): string {
  if (rows.length === 0) return `No agent run has ended since ${since} (UTC).`;
  const totalOf = (name: string, part = rows.filter((row) => row.name === name)) => {
    const sum = (unit: "runs" | "tokens" | "usd") => part.reduce((total, row) => total + row[unit], 0);
    return {
      name,
      runs: sum("runs"),
      tokens: sum("tokens"),
      usd: sum("usd"),
      unpriced: part.some((row) => row.unpriced),
    };
  };
  const totals = [...new Set(rows.map(({ name }) => name))].map((name) => totalOf(name));
  totals.sort((one, other) => other.usd - one.usd || other.tokens - one.tokens);
  if (totals.length > 1) totals.push(totalOf("Total", rows));
  const lines = totals.map((total) => [total.name, number(total.runs), number(total.tokens), dollars(total)]);
  const hint = rows.some((row) => row.unpriced)
    ? "\n\nSome tokens have no known price. Set agents.NAME.prices for later runs."
    : "";
  return `Agent runs since ${since} (UTC)\n\n${table([[by.toUpperCase(), "RUNS", "TOKENS", "USD"], ...lines], 1)}${hint}`;
}

export async function usage(options: CommonOptions & { since?: string; by: "project" | "owner" }): Promise<void> {
  const query = { since: periodStart(options.since), by: options.by };
  const rows = await reading(options, ({ db }) => listUsage(db, query));
  console.log(options.json ? asJson({ rows }) : usageReport(rows, query));
}
