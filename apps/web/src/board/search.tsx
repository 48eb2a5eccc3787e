import { STAGES } from "@forgehand/shared/domain";
import { Button, Kbd, NativeSelect, Skeleton, TextInput } from "@mantine/core";
import { useDebouncedCallback, useHotkeys } from "@mantine/hooks";
import { SearchIcon } from "@primer/octicons-react";
import { useRef, useState } from "react";
import { go, useParam } from "../data/address.ts";
import { useOverview, useSearch } from "../data/queries.ts";
import { Section } from "../shell/section.tsx";
import { STAGE_LOOKS, whole } from "../text/words.ts";
import { Card } from "./card.tsx";
import { ListEnd } from "./item-parts.tsx";

const TYPING_PAUSE_MS = 200;
const STAGE_CHOICES = STAGES.map((value) => ({ value, label: STAGE_LOOKS[value].name }));

export const useIsSearching = () => [useParam("q")?.trim(), useParam("stage"), useParam("owner")].some(Boolean);

function SearchBox() {
  const q = useParam("q") ?? "";
  // What is typed and not yet in the address. Otherwise the box follows the address, as after Back.
  const [typed, setTyped] = useState<string | null>(null);
  const box = useRef<HTMLInputElement>(null);
  function search(text: string) {
    // One search is one step back, however many letters it took.
    if (text !== q) go({ q: text }, { replace: q !== "" && text !== "" });
    setTyped(null);
  }
  const searchSoon = useDebouncedCallback(search, TYPING_PAUSE_MS);
  useHotkeys(useParam("item") ? [] : [["/", () => box.current?.select()]]);
  return (
    <TextInput
      ref={box}
      type="search"
      className="words"
      aria-label="Search"
      aria-keyshortcuts="/"
      placeholder="Search by title, text or number"
      maxLength={200}
      leftSection={<SearchIcon />}
      rightSection={!(typed ?? q) && <Kbd aria-hidden>/</Kbd>}
      rightSectionPointerEvents="none"
      value={typed ?? q}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        searchSoon(value);
      }}
      onKeyDown={({ key }) => key === "Enter" && searchSoon.flush()}
      onBlur={() => searchSoon.flush()}
    />
  );
}

export function SearchBar() {
  const [stage, owner] = [useParam("stage"), useParam("owner")];
  const owners = new Set([...(useOverview()?.operators ?? []), ...(owner ? [owner] : [])]);
  return (
    <div className="search" role="search">
      <SearchBox />
      <NativeSelect
        aria-label="Stage"
        value={stage ?? ""}
        data={[{ value: "", label: "Any stage" }, ...STAGE_CHOICES]}
        onChange={(event) => go({ stage: event.currentTarget.value })}
      />
      <NativeSelect
        aria-label="Owner"
        value={owner ?? ""}
        data={[{ value: "", label: "Any owner" }, ...owners]}
        onChange={(event) => go({ owner: event.currentTarget.value })}
      />
    </div>
  );
}

function countText(count: number, hasMore: boolean): string {
  if (count === 0) return "No item matches";
  return hasMore ? `The newest ${whole(count)} matches` : `${whole(count)} ${count === 1 ? "match" : "matches"}`;
}

export function Results() {
  const list = useSearch();
  const items = list.data?.pages.flatMap((page) => page.items);
  const clear = (
    <Button variant="default" size="xs" onClick={() => go({ q: null, stage: null, owner: null })}>
      Back to all work
    </Button>
  );
  return (
    <Section title="Results" aside={clear}>
      <p className="found" aria-live="polite">
        {items && countText(items.length, list.hasNextPage)}
        {list.data?.pages[0]?.incomplete && ". Older items are still being indexed, so some may be missing."}
      </p>
      {list.isPending && <Skeleton height={96} />}
      <div className="results">
        {items?.map((item) => (
          <Card key={item.id} item={item} showsStage />
        ))}
      </div>
      <ListEnd list={list} />
    </Section>
  );
}
