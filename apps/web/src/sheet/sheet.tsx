import type { ItemDetail } from "@forgehand/shared/api";
import { Anchor, Badge, Drawer, Skeleton, Tabs } from "@mantine/core";
import { LinkExternalIcon } from "@primer/octicons-react";
import { type ReactNode, useRef, useState } from "react";
import { Flags, Origin, PullLink } from "../board/item-parts.tsx";
import { go, useParam } from "../data/address.ts";
import { isRefusal } from "../data/http.ts";
import { useItem } from "../data/queries.ts";
import { Offline } from "../shell/banners.tsx";
import { IssueUrl } from "../text/markdown.tsx";
import { outsideLink } from "../text/visible.ts";
import { compact, cost, count, hasEnded, labelOf, STAGE_LOOKS } from "../text/words.ts";
import { Composer } from "./composer.tsx";
import { Diffs } from "./diffs.tsx";
import { useStoredDraft } from "./draft.ts";
import { History } from "./history.tsx";
import { Now } from "./now.tsx";
import { useReading } from "./reading.ts";
import { Runs } from "./runs.tsx";

function Facts({ item }: { item: ItemDetail }) {
  const { name, color } = STAGE_LOOKS[item.stage];
  const { runs, tokens } = item.spent;
  const spent = [count(runs, "agent run"), tokens && `${compact(tokens)} tokens`, cost(item.spent)];
  return (
    <div className="facts">
      <Badge color={color}>{name}</Badge>
      <Flags item={item} />
      <Anchor {...outsideLink(item.url)} inherit>
        {labelOf(item)} <LinkExternalIcon size={12} />
      </Anchor>
      {item.pr && <PullLink pull={item.pr} />}
      <Origin item={item} />
      <span className="meta">{[item.owner, ...spent].filter(Boolean).join(" · ")}</span>
    </div>
  );
}

function Body({ item }: { item: ItemDetail }) {
  const [tab, setTab] = useState<string | null>("now");
  const showsAsk = tab === "now";
  const { isTyping, draftAt } = useStoredDraft(item.id);
  const reading = useReading(item, { isTyping, showsAsk });
  const scroller = useRef<HTMLDivElement>(null);

  function show(chosen: string | null) {
    setTab(chosen);
    scroller.current?.scrollTo(0, 0);
  }

  const panels: [value: string, name: string, content: ReactNode][] = [
    ["now", "Overview", <Now key="now" item={item} ask={reading.ask} />],
    ["diff", "Diff", <Diffs key="diff" item={item} />],
    ["runs", "Runs", <Runs key="runs" item={item} />],
    ["history", "History", <History key="history" entries={item.history} />],
  ];
  return (
    <IssueUrl value={item.url}>
      <Facts item={item} />
      <Tabs className="tabs" value={tab} onChange={show} keepMounted={false}>
        <Tabs.List px="md">
          {panels.map(([value, name]) => (
            <Tabs.Tab key={value} value={value}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <div className="scroller" ref={scroller}>
          <Offline />
          {panels.map(([value, , content]) => (
            <Tabs.Panel key={value} value={value} tabIndex={0}>
              {content}
            </Tabs.Panel>
          ))}
        </div>
      </Tabs>
      {(!hasEnded(item) || item.answers.length > 0) && (
        <Composer {...{ item, reading, showsAsk }} draft={draftAt(reading.seen)} showAsk={() => show("now")} />
      )}
    </IssueUrl>
  );
}

function Content({ id }: { id: string }) {
  const { data: item, error } = useItem(id);
  const mistake = isRefusal(error)
    ? "There is no such item. The link may be from another installation."
    : error?.message;
  return (
    <>
      <Drawer.Header role="none">
        <Drawer.Title>{item?.title ?? (error ? "This item cannot be shown" : "Loading…")}</Drawer.Title>
        <Drawer.CloseButton aria-label="Close" />
      </Drawer.Header>
      {item ? (
        <Body key={item.id} item={item} />
      ) : (
        <div className="scroller">{error ? <p className="empty">{mistake}</p> : <Skeleton height={160} />}</div>
      )}
    </>
  );
}

export function Sheet() {
  const id = useParam("item");
  return (
    <Drawer.Root opened={id !== null} onClose={() => go({ item: null })} position="right" size={760}>
      <Drawer.Overlay backgroundOpacity={0.45} />
      <Drawer.Content classNames={{ content: "sheet" }}>
        <span tabIndex={-1} data-autofocus />
        {id && <Content id={id} />}
      </Drawer.Content>
    </Drawer.Root>
  );
}
