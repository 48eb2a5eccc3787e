import type { ScheduleView } from "@forgehand/shared/api";
import { Anchor } from "@mantine/core";
import { CalendarIcon } from "@primer/octicons-react";
import { sheetLink, useParam } from "../data/address.ts";
import { useSchedules } from "../data/queries.ts";
import { Section } from "../shell/section.tsx";
import { Ago } from "../text/ago.tsx";

/** In the reader's own zone. */
const when = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

function Row({ schedule }: { schedule: ScheduleView }) {
  const { project, name, cron, timezone, owner, text, nextAt, skippedAt, last } = schedule;
  return (
    <li className="trouble schedule">
      <CalendarIcon />
      <div>
        <b>{name}</b>{" "}
        <span className="meta">
          {project} · {owner} · <code>{cron}</code> {timezone}
        </span>
        <p>{text.split("\n", 1)}</p>
        <p>
          Next: <time dateTime={nextAt}>{when.format(new Date(nextAt))}</time>.{" "}
          {last && (
            <span className="meta">
              Last started{" "}
              {last.issue !== null && (
                <>
                  <Anchor inherit underline="always" {...sheetLink(`${project}#${last.issue}`)}>
                    #{last.issue}
                  </Anchor>
                  ,{" "}
                </>
              )}
              <Ago time={last.at} />.{" "}
            </span>
          )}
          {skippedAt && (
            <span className="meta">
              Skipped <Ago time={skippedAt} />, since its earlier work was live.
            </span>
          )}
        </p>
      </div>
    </li>
  );
}

export function Schedules() {
  const project = useParam("project");
  const schedules = (useSchedules() ?? []).filter((schedule) => !project || schedule.project === project);
  if (schedules.length === 0) return null;
  return (
    <Section title="Schedules" count={schedules.length} color="gray">
      <ul className="panel rows">
        {schedules.map((schedule) => (
          <Row key={`${schedule.project}/${schedule.name}`} schedule={schedule} />
        ))}
      </ul>
    </Section>
  );
}
