import type { UsageRow } from "@forgehand/shared/api";
import { SegmentedControl, Skeleton, Tooltip } from "@mantine/core";
import { useState } from "react";
import { useParam } from "../data/address.ts";
import { useUsage } from "../data/queries.ts";
import { Section } from "../shell/section.tsx";
import { compact, count, dayName, dollars, lastDays } from "../text/words.ts";

const DAYS = 30;
const COLORS = ["indigo", "teal", "orange", "grape", "cyan", "lime", "pink", "yellow"];
const UNITS = { usd: dollars, tokens: (n: number) => `${compact(n)} tokens`, runs: (n: number) => count(n, "run") };
type Unit = keyof typeof UNITS;

function Chart({ rows, days, unit }: { rows: UsageRow[]; days: string[]; unit: Unit }) {
  const show = UNITS[unit];
  const sum = (some: UsageRow[]) => some.reduce((total, row) => total + row[unit], 0);
  function told(some: UsageRow[]) {
    if (unit !== "usd" || !some.some((row) => row.unpriced)) return show(sum(some));
    return sum(some) > 0 ? `at least ${show(sum(some))}` : "cost unknown";
  }
  const isShown = (row: UsageRow) => row[unit] > 0 || (unit === "usd" && row.unpriced);
  const names = [...new Set(rows.map(({ name }) => name))].sort();
  const colorOf = (name: string) => `var(--mantine-color-${COLORS[names.indexOf(name) % COLORS.length]}-5)`;
  const bars = days.map((day) => ({ day, parts: rows.filter((row) => row.day === day && isShown(row)) }));
  const highest = Math.max(...bars.map(({ parts }) => sum(parts)));
  return (
    <>
      <p className="sum">
        <b>{told(rows)}</b> in the last {DAYS} days
      </p>
      {highest > 0 && <span className="meta">{show(highest)}</span>}
      <div className="bars">
        {bars.map(({ day, parts }) => {
          const figures = parts.map((part) => `${part.name} ${told([part])}`).join(", ");
          const label = `${dayName(day)}: ${figures || "nothing"}`;
          return (
            <Tooltip key={day} label={label} multiline maw={280} events={{ hover: true, touch: true, focus: false }}>
              <div className="bar" role="img" aria-label={label}>
                {parts.map(({ name, [unit]: value }) => (
                  <span
                    key={name}
                    style={{ height: `${(100 * value) / (highest || 1)}%`, background: colorOf(name) }}
                  />
                ))}
              </div>
            </Tooltip>
          );
        })}
      </div>
      <div className="meta axis">
        <span>{dayName(days[0] ?? "")}</span>
        <span>Today (UTC)</span>
      </div>
      <ul className="legend">
        {names.map((name) => (
          <li key={name}>
            <span className="dot" style={{ background: colorOf(name) }} />
            {name} <b>{told(rows.filter((row) => row.name === name))}</b>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Spend() {
  const project = useParam("project");
  const days = lastDays(DAYS);
  const rows = useUsage(days[0] ?? "")?.filter(({ name }) => !project || name === project);
  const [chosen, choose] = useState<Unit | null>(null);
  // Not every agent reports a cost, or even tokens.
  const unit = chosen ?? (["usd", "tokens"] as const).find((each) => rows?.some((row) => row[each] > 0)) ?? "runs";
  const units = (
    <SegmentedControl<Unit>
      size="xs"
      aria-label="Unit"
      value={unit}
      onChange={choose}
      data={[
        { value: "usd", label: "USD" },
        { value: "tokens", label: "Tokens" },
        { value: "runs", label: "Runs" },
      ]}
    />
  );
  return (
    <Section title="Spend" aside={rows?.length ? units : null}>
      <div className="panel spend">
        {!rows && <Skeleton height={80} />}
        {rows?.length === 0 && <p className="empty">No agent has run in the last {DAYS} days.</p>}
        {rows?.length ? <Chart rows={rows} days={days} unit={unit} /> : null}
      </div>
    </Section>
  );
}
