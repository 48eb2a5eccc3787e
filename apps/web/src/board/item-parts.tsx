import type { ItemView, Pull } from "@forgehand/shared/domain";
import { Badge, Button } from "@mantine/core";
import { GitMergeIcon, GitPullRequestClosedIcon, GitPullRequestIcon } from "@primer/octicons-react";
import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { outsideLink } from "../text/visible.ts";
import { waitsForPerson, waitText } from "../text/words.ts";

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

export function Flags({ item }: { item: ItemView }) {
  const wait = waitText(item);
  return (
    <>
      {wait && <Badge color={item.failure ? "red" : waitsForPerson(item) ? "indigo" : "gray"}>{wait}</Badge>}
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
