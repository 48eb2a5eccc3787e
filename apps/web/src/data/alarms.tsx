import type { WorkRequestView } from "@forgehand/shared/api";
import type { ItemView } from "@forgehand/shared/domain";
import { Anchor } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import type { ReactNode } from "react";
import { labelOf } from "../text/words.ts";
import { sheetLink } from "./address.ts";

/** When each item's last known failure ended. */
const known = new Map<string, string>();
let openedAt: number | null = null;
/** The ids of refused requests. Null until the first list has come, whose refusals are no news. */
let knownRefusals: Set<string> | null = null;

const alarm = (title: string, message: ReactNode) =>
  notifications.show({
    title,
    message,
    color: "red",
    autoClose: 30_000,
    closeButtonProps: { "aria-label": "Dismiss" },
  });

/** By the server's clock, since that dates the failures. */
export function boardOpened(at: number): void {
  openedAt ??= at;
}

/** One toast for each run that fails while the board is open, however often and by whatever way the news comes. */
export function noticeFailures(items: ItemView[]): void {
  for (const item of items) {
    const { id, failure } = item;
    if (!failure || (known.get(id) ?? "") >= failure.endedAt) continue;
    known.set(id, failure.endedAt);
    if (openedAt === null || Date.parse(failure.endedAt) < openedAt) continue;
    const link = sheetLink(id);
    const open: typeof link.onClick = (event) => {
      link.onClick(event);
      notifications.hide(toast);
    };
    const toast = alarm(
      `A run of ${labelOf(item)} failed`,
      <>
        {failure.headline}{" "}
        <Anchor inherit underline="always" href={link.href} onClick={open}>
          Open
        </Anchor>
      </>,
    );
  }
}

/** One toast for each request that is refused while the board is open. */
export function noticeRefusals(requests: WorkRequestView[]): void {
  const refused = requests.filter(({ state }) => state === "refused");
  for (const { id, project, reason } of refused) {
    if (!knownRefusals || knownRefusals.has(id)) continue;
    alarm(`New work for ${project} was refused`, `${reason} Its text is kept under Not started.`);
  }
  knownRefusals = new Set(refused.map(({ id }) => id));
}
