import type { ItemView, WaitingFor } from "@forgehand/shared/domain";
import { Button, Skeleton, ThemeIcon } from "@mantine/core";
import {
  AlertIcon,
  CheckIcon,
  ChecklistIcon,
  GitPullRequestIcon,
  type Icon,
  MeterIcon,
  PauseIcon,
  PlayIcon,
  QuestionIcon,
  RocketIcon,
} from "@primer/octicons-react";
import { memo } from "react";
import { sheetLink } from "../data/address.ts";
import { useItems, useOverview, useRequests } from "../data/queries.ts";
import { startingWork } from "../shell/new-work.tsx";
import { Section } from "../shell/section.tsx";
import { Ago } from "../text/ago.tsx";
import { hasSetback, labelOf, waitText } from "../text/words.ts";
import { ListEnd } from "./item-parts.tsx";
import { NextStep } from "./next-step.tsx";

const LOOKS: Partial<Record<WaitingFor, [Icon, string]>> = {
  approval: [ChecklistIcon, "indigo"],
  answer: [QuestionIcon, "violet"],
  start: [PlayIcon, "blue"],
  merge: [GitPullRequestIcon, "teal"],
  budget: [MeterIcon, "orange"],
};

function lookOf(item: ItemView): [Icon, string] {
  if (item.failure) return [AlertIcon, "red"];
  if (hasSetback(item)) return [AlertIcon, "orange"];
  return (item.waitingFor && LOOKS[item.waitingFor]) ?? [PauseIcon, "gray"];
}

const Row = memo(function Row({ item }: { item: ItemView }) {
  const [Sign, color] = lookOf(item);
  return (
    <article className="card wait" aria-label={labelOf(item)} data-alarm={item.failure ? "" : undefined}>
      <ThemeIcon variant="light" color={color} size={36}>
        <Sign />
      </ThemeIcon>
      <div className="what">
        <span className="why">{waitText(item)}</span>
        <a className="title" {...sheetLink(item.id)}>
          {item.title}
        </a>
        {item.failure && <p className="failure">{item.failure.headline}</p>}
      </div>
      <div className="foot">
        <span className="meta">
          <span className="label">
            {labelOf(item)} · {item.owner} · <Ago time={item.updatedAt} />
          </span>
        </span>
        <NextStep item={item} />
      </div>
    </article>
  );
});

function Calm({ isNew }: { isNew: boolean }) {
  return (
    <div className="panel calm">
      <ThemeIcon variant="light" color={isNew ? "indigo" : "teal"} size={44} radius="xl">
        {isNew ? <RocketIcon size={20} /> : <CheckIcon size={20} />}
      </ThemeIcon>
      <div>
        <b>{isNew ? "No work yet" : "Nothing needs you"}</b>
        <p>
          {isNew
            ? "Assign an issue to the bot, or describe a job here. Its plan will come back for your approval."
            : "Plans, questions, failed runs and pull requests to merge show up here."}
        </p>
      </div>
      {isNew && (
        <Button variant="light" onClick={() => startingWork.set(true)}>
          Describe a job
        </Button>
      )}
    </div>
  );
}

export function Waiting() {
  const overview = useOverview();
  const list = useItems("waiting", 12);
  const requests = useRequests() ?? [];
  const hasNoItems = overview !== undefined && Object.values(overview.stages).every((total) => total === 0);
  const isRefused = requests.some(({ state }) => state === "refused");
  // "Nothing needs you" would be untrue.
  if (isRefused && list.data?.length === 0) return null;
  return (
    <Section title="Waiting for you" count={overview?.waiting}>
      {list.isPending && <Skeleton height={84} />}
      {list.data?.length === 0 && <Calm isNew={hasNoItems && requests.length === 0} />}
      <div className="waits">
        {list.data?.map((item) => (
          <Row key={item.id} item={item} />
        ))}
      </div>
      <ListEnd list={list} />
    </Section>
  );
}
