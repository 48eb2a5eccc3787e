import type { OutcomeFigures, Outcomes } from "@forgehand/shared/api";
import { hoursText, shareText } from "@forgehand/shared/text";
import { Table } from "@mantine/core";
import { whole } from "../text/words.ts";
import { perMerged, spent } from "./figures.ts";

const COLUMNS: [heading: string, cell: (row: OutcomeFigures) => string][] = [
  ["Opened", (row) => whole(row.opened)],
  ["Merged", (row) => whole(row.merged)],
  ["Unedited", (row) => whole(row.mergedUnedited)],
  ["Closed", (row) => whole(row.closed)],
  ["Reverted", (row) => whole(row.reverted)],
  ["Time to merge", (row) => hoursText(row.medianHoursToMerge)],
  ["Waiting for people", (row) => shareText(row.waitingShare)],
  ["Spend", spent],
  ["Cost for each merge", perMerged],
];

export function Comparison({ rows, heading }: { rows: Outcomes["rows"]; heading: string }) {
  return (
    <div className="panel comparison" role="group" aria-label="Figures" tabIndex={0}>
      <Table verticalSpacing="sm" horizontalSpacing="md" borderColor="var(--line)" tabularNums>
        <Table.Thead>
          <Table.Tr>
            {[heading, ...COLUMNS.map(([name]) => name)].map((name) => (
              <Table.Th key={name} scope="col">
                {name}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={row.name}>
              <Table.Th scope="row">{row.name}</Table.Th>
              {COLUMNS.map(([name, cell]) => (
                <Table.Td key={name}>{cell(row)}</Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}
