import type { ItemView, Pull } from "@forgehand/shared/domain";
import { Badge, Button } from "@mantine/core";
import {
  CalendarIcon,
  CommentIcon,
  GitMergeIcon,
  GitPullRequestClosedIcon,
  GitPullRequestIcon,
} from "@primer/octicons-react";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { outsideLink } from "../text/visible.ts";
import { hasSetback, waitsForPerson, waitText } from "../text/words.ts";

const PULL_ICONS = { open: GitPullRequestIcon, merged: GitMergeIcon, closed: GitPullRequestClosedIcon };

export function PullLink({ pull }: { pull: Pull }) {
  const Icon = PULL_ICONS[pull.state];
  return (
    <a
      className="pull"
      data-state={pull.state}
      {...outsideLink(pull.url)}
      aria-label={`Pull request #${pull.number}, ${pull.state}`}
    >
      <Icon size={14} />#{pull.number}
    </a>
  );
}

const ORIGINS = {
  issue: null,
  pull: { Icon: GitPullRequestIcon, text: "A person's PR" },
  request: { Icon: CommentIcon, text: "Requested" },
  schedule: { Icon: CalendarIcon, text: "Scheduled" },
};

/** Most work comes from an issue, which goes without saying. */
export function Origin({ item }: { item: ItemView }) {
  const origin = ORIGINS[item.origin];
  if (!origin) return null;
  return (
    <span className="origin">
      <origin.Icon size={12} />
      {origin.text}
    </span>
  );
}

function waitColor(item: ItemView): string {
  if (item.failure) return "red";
  if (hasSetback(item)) return "orange";
  return waitsForPerson(item) ? "indigo" : "gray";
}

export function Flags({ item }: { item: ItemView }) {
  const wait = waitText(item);
  return (
    <>
      {wait && <Badge color={waitColor(item)}>{wait}</Badge>}
      {item.setAside && <Badge color="orange">Set aside</Badge>}
      {item.frozen && <Badge color="gray">Project not configured</Badge>}
    </>
  );
}

/** The end of a list: more of it, or why it could not be read. */
export function ListEnd({ list }: { list: UseInfiniteQueryResult }) {
  if (list.error && !list.data) return <p className="empty">{list.error.message}</p>;
  if (!list.hasNextPage) return null;
  return (
    <Button
      variant="subtle"
      color="gray"
      size="xs"
      fullWidth
      loading={list.isFetchingNextPage}
      onClick={() => void list.fetchNextPage()}
    >
      Show more
    </Button>
  );
}
