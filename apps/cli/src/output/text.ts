import { oneLine, visible } from "@forgehand/shared/text";

export { oneLine, visible };

export const asJson = (value: object) => visible(JSON.stringify(value, null, 2));

/** Its lines. The bar keeps what somebody wrote from passing for the command's own words. */
export const quoted = (text: string) =>
  visible(text)
    .split("\n")
    .map((line) => `    │ ${line}`);

export const number = (value: number) => value.toLocaleString("en");

export function dollars({ usd, unpriced }: { usd: number; unpriced: boolean }): string {
  if (!unpriced) return usd.toFixed(2);
  return usd > 0 ? `at least ${usd.toFixed(2)}` : "unknown";
}

/** An ISO time, to the minute. */
export const minute = (time: string) => `${time.slice(0, 16).replace("T", " ")} UTC`;

/** The columns from `firstNumeric` on are aligned to the right. */
export function table(rows: string[][], firstNumeric = Number.POSITIVE_INFINITY): string {
  const cells = rows.map((row) => row.map(oneLine));
  function padded(cell: string, column: number): string {
    const width = Math.max(...cells.map((row) => row[column]?.length ?? 0));
    return column < firstNumeric ? cell.padEnd(width) : cell.padStart(width);
  }
  return cells.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}
