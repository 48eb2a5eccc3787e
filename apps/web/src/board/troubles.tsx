import type { SetAsideRow } from "@forgehand/shared/api";
import { Anchor } from "@mantine/core";
import { AlertIcon, SyncIcon } from "@primer/octicons-react";
import { sheetLink, useParam } from "../data/address.ts";
import { useProblems, useRequests, useSetAside } from "../data/queries.ts";
import { ActionButton } from "../shell/action-button.tsx";
import { Section } from "../shell/section.tsx";
import { Ago } from "../text/ago.tsx";
import { Markdown } from "../text/markdown.tsx";
import { labelOf } from "../text/words.ts";

export function SetAside({ row: { item, what, error, since } }: { row: SetAsideRow }) {
  return (
    <li className="trouble">
      <AlertIcon />
      <div>
        <Anchor inherit fw={600} {...sheetLink(item.id)}>
          {labelOf(item)} {item.title}
        </Anchor>
        <p className="meta">
          Set aside: {what} · <Ago time={since} />
        </p>
        <pre className="excerpt">{error}</pre>
      </div>
      <ActionButton path={`items/${item.id}/replay`} body={{ channel: "board" }} leftSection={<SyncIcon size={14} />}>
        Replay
      </ActionButton>
    </li>
  );
}

const isAbout = (problem: string, { item, error }: SetAsideRow) =>
  problem === error || (problem.startsWith(`${labelOf(item)} `) && problem.includes(error));

export function Troubles() {
  const project = useParam("project");
  const rows = (useSetAside() ?? []).filter(({ item }) => !project || item.project === project);
  const requests = (useRequests() ?? []).filter((request) => !project || request.project === project);
  // What was set aside or refused is reported as a problem too. Its row says the same, and has the button.
  const hasRow = (message: string) =>
    rows.some((row) => isAbout(message, row)) || requests.some(({ id }) => message.includes(id));
  const problems = (useProblems() ?? []).filter(({ message }) => !hasRow(message));
  if (problems.length + rows.length === 0) return null;
  return (
    <Section title="Problems" count={problems.length + rows.length} color="orange">
      <ul className="panel rows troubles" tabIndex={0}>
        {rows.map((row) => (
          <SetAside key={`${row.item.id} ${row.what} ${row.since}`} row={row} />
        ))}
        {problems.map(({ message, since }) => (
          <li className="trouble" key={message}>
            <AlertIcon />
            <Markdown text={message} />
            <span className="meta">
              <Ago time={since} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
