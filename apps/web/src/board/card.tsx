import type { ItemView } from "@forgehand/shared/domain";
import { Badge } from "@mantine/core";
import { memo } from "react";
import { sheetLink } from "../data/address.ts";
import { Ago } from "../text/ago.tsx";
import { cost, hasEnded, labelOf, STAGE_LOOKS } from "../text/words.ts";
import { Flags, Origin, PullLink } from "./item-parts.tsx";

function activity({ stage, milestone }: ItemView): string {
  if (stage === "planning") return "Planning";
  return stage === "reviewing" ? "In review" : `Building${milestone ? ` milestone ${milestone}` : ""}`;
}

export const Card = memo(function Card({ item, showsStage }: { item: ItemView; showsStage?: boolean }) {
  const isBusy = !item.waitingFor && !hasEnded(item) && !item.frozen && !item.setAside;
  const spent = cost(item.spent);
  return (
    <article className="card" aria-label={labelOf(item)} data-alarm={item.failure ? "" : undefined}>
      <div className="meta">
        <span className="label">{labelOf(item)}</span>
        <Ago time={item.updatedAt} />
      </div>
      <a className="title" {...sheetLink(item.id)}>
        {item.title}
      </a>
      <div className="flags">
        {showsStage && !isBusy && <Badge color="gray">{STAGE_LOOKS[item.stage].name}</Badge>}
        <Flags item={item} />
        {isBusy && <span className="busy">{activity(item)}</span>}
        <Origin item={item} />
      </div>
      {item.failure && <p className="failure">{item.failure.headline}</p>}
      <div className="meta">
        <span className="label">{item.owner}</span>
        {item.pr && <PullLink pull={item.pr} />}
        {spent && <span>{spent}</span>}
      </div>
    </article>
  );
});
