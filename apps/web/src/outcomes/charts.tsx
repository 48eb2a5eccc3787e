import "@mantine/charts/styles.css";
import type { Outcomes } from "@forgehand/shared/api";
import { BarChart, type BarChartProps } from "@mantine/charts";
import { Section } from "../shell/section.tsx";
import { dayName, dollars, whole } from "../text/words.ts";
import { spent } from "./figures.ts";

const MAX_BARS = 31;

type ChartProps = Pick<BarChartProps, "data" | "series" | "valueFormatter" | "yAxisProps"> & {
  title: string;
  summary: string;
};

/** The table below the charts has the figures for those who cannot see them. */
function Chart({ title, summary, ...chart }: ChartProps) {
  return (
    <Section title={title}>
      <div className="panel chart" role="img" aria-label={summary}>
        <BarChart
          h={240}
          dataKey="label"
          withLegend
          textColor="var(--dim)"
          gridColor="var(--line)"
          tickLine="none"
          accessibilityLayer={false}
          barChartProps={{ barGap: 0 }}
          xAxisProps={{ minTickGap: 24 }}
          {...chart}
        />
      </div>
    </Section>
  );
}

/** `period` is every day of it, oldest first. A long one is shown by the week. */
export function Charts({ outcomes: { days, total }, period }: { outcomes: Outcomes; period: string[] }) {
  const [size, unit] = period.length > MAX_BARS ? [7, "week"] : [1, "day"];
  const data = Array.from({ length: Math.ceil(period.length / size) }, (_, index) => {
    const span = period.slice(index * size, (index + 1) * size);
    const within = days.filter(({ day }) => span.includes(day));
    const sum = (key: "opened" | "merged" | "closed" | "usd") => within.reduce((all, day) => all + day[key], 0);
    const counts = { opened: sum("opened"), merged: sum("merged"), closed: sum("closed") };
    return { label: dayName(span[0] ?? ""), ...counts, usd: sum("usd") };
  });
  return (
    <div className="pair">
      <Chart
        title={`Pull requests by ${unit}`}
        summary={`A chart of ${whole(total.opened)} opened, ${whole(total.merged)} merged and ${whole(total.closed)} closed`}
        data={data}
        yAxisProps={{ allowDecimals: false, width: 32 }}
        series={[
          { name: "opened", label: "Opened", color: "teal.5" },
          { name: "merged", label: "Merged", color: "violet.6" },
          { name: "closed", label: "Closed", color: "red.5" },
        ]}
      />
      <Chart
        title={`Spend by ${unit}`}
        summary={`A chart of the spend, ${spent(total)} in all`}
        data={data}
        valueFormatter={dollars}
        series={[{ name: "usd", label: "US dollars", color: "indigo.5" }]}
      />
    </div>
  );
}
