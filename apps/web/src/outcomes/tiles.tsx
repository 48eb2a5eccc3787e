import type { OutcomeFigures } from "@forgehand/shared/api";
import { hoursText, shareText } from "@forgehand/shared/text";
import { whole } from "../text/words.ts";
import { perMerged, spent } from "./figures.ts";

export function Tiles({ total }: { total: OutcomeFigures }) {
  const { opened, merged, mergedUnedited, mergedUnknown, closed, reverted, waitingShare } = total;
  const known = merged - mergedUnknown;
  const tiles = [
    ["Merged", whole(merged), `${whole(opened)} opened, ${whole(closed)} closed, ${whole(reverted)} reverted`],
    [
      "With no commit by a person",
      shareText(known > 0 ? mergedUnedited / known : null),
      `${whole(mergedUnedited)} of ${whole(known)} merged${mergedUnknown > 0 ? `, ${whole(mergedUnknown)} not known` : ""}`,
    ],
    [
      "Median time to merge",
      hoursText(total.medianHoursToMerge),
      waitingShare === null ? "From the handover" : `${shareText(waitingShare)} of the time was waiting for people`,
    ],
    ["Cost for each merge", perMerged(total), `${spent(total)} in all, failed work included`],
  ];
  return (
    <dl className="tiles">
      {tiles.map(([name, figure, note]) => (
        <div key={name} className="panel">
          <dt>{name}</dt>
          <dd className="figure">{figure}</dd>
          <dd className="meta">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
