import type { OutcomeFigures, Outcomes } from "@forgehand/shared/api";
import { hoursText, shareText } from "@forgehand/shared/text";
import { readOutcomes } from "@forgehand/db";
import type { CommonOptions } from "../config.ts";
import { asJson, dollars, number, oneLine, table } from "../output/text.ts";
import { periodStart } from "../period.ts";
import { reading } from "./reading.ts";

const HEADINGS = ["OPENED", "MERGED", "UNEDITED", "CLOSED", "REVERTED", "TO MERGE", "WAITING", "USD", "USD/MERGED"];

const cellsOf = (row: OutcomeFigures) => [
  ...[row.opened, row.merged, row.mergedUnedited, row.closed, row.reverted].map(number),
  hoursText(row.medianHoursToMerge),
  shareText(row.waitingShare),
  dollars(row),
  row.merged > 0 ? dollars({ ...row, usd: row.usdPerMerged ?? 0 }) : "–",
];

function inWords({ rows, total }: Outcomes, { since, by }: { since: string; by: string }): string {
  if (rows.length === 0) return `No pull request and no agent run since ${since} (UTC).`;
  const shown = rows.length > 1 ? [...rows, { ...total, name: "Total" }] : rows;
  const causes = rows.flatMap(({ name, failures }) =>
    failures.map(({ cause, count }) => [name, number(count).padStart(4), oneLine(cause)]),
  );
  return [
    `Pull requests since ${since} (UTC)`,
    table([[by.toUpperCase(), ...HEADINGS], ...shown.map((row) => [row.name, ...cellsOf(row)])], 1),
    "UNEDITED: merged with no commit by a person. TO MERGE: the median, from the handover.\nWAITING: the share of that time spent waiting for people. USD includes work that was not merged.",
    total.mergedUnknown > 0 && `UNEDITED leaves out ${number(total.mergedUnknown)} whose commits are not known.`,
    total.unpriced && "Some tokens have no known price. Set agents.NAME.prices for later runs.",
    causes.length > 0 && `Commonest causes of failure\n\n${table(causes)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function report(options: CommonOptions & { since?: string; by: "project" | "agent" }): Promise<void> {
  const query = { since: periodStart(options.since), by: options.by };
  const outcomes = await reading(options, ({ db, redact }) => readOutcomes(db, query, redact));
  console.log(options.json ? asJson(outcomes) : inWords(outcomes, query));
}
