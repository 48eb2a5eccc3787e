import "../styles/outcomes.css";
import type { Outcomes } from "@forgehand/shared/api";
import { SegmentedControl, Skeleton } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { go, useParam } from "../data/address.ts";
import { get } from "../data/http.ts";
import { Section } from "../shell/section.tsx";
import { capital, lastDays } from "../text/words.ts";
import { Causes } from "./causes.tsx";
import { Charts } from "./charts.tsx";
import { Comparison } from "./table.tsx";
import { Tiles } from "./tiles.tsx";

const PERIODS = ["7", "30", "90", "365"];
/** A revert changes no item, so no live event tells of it. */
const REFRESH_MS = 30_000;

export function OutcomesPage() {
  const [project, wanted] = [useParam("project"), useParam("days")];
  const by = useParam("by") === "agent" ? "agent" : "project";
  const days = PERIODS.find((each) => each === wanted) ?? "30";
  const period = lastDays(Number(days));
  const query = { since: period[0], by, project };
  const { data, error } = useQuery({
    queryKey: ["outcomes", query],
    queryFn: () => get<Outcomes>("outcomes", query),
    placeholderData: keepPreviousData,
    staleTime: 0,
    refetchInterval: REFRESH_MS,
  });

  const periods = (
    <SegmentedControl
      size="xs"
      aria-label="Period"
      value={days}
      onChange={(value) => go({ days: value })}
      data={PERIODS.map((value) => ({ value, label: `${value} days` }))}
    />
  );
  const groupings = (
    <SegmentedControl
      size="xs"
      aria-label="Compare by"
      value={by}
      onChange={(value) => go({ by: value })}
      data={["project", "agent"].map((value) => ({ value, label: capital(value) }))}
    />
  );
  return (
    <>
      <Section title="Outcomes" aside={periods}>
        {error && (
          <p className="panel empty" role="alert">
            {error.message}
          </p>
        )}
        {!data && !error && <Skeleton height={112} />}
        {data?.rows.length === 0 && (
          <p className="panel empty">No pull request and no agent run in these {days} days.</p>
        )}
        {data?.rows.length ? <Tiles total={data.total} /> : null}
      </Section>
      {data?.rows.length ? (
        <>
          <Charts outcomes={data} period={period} />
          <Section title={`By ${by}`} aside={groupings}>
            <Comparison rows={data.rows} heading={capital(by)} />
          </Section>
          <Causes rows={data.rows} />
        </>
      ) : null}
    </>
  );
}
