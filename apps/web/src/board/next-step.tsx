import type { ItemView } from "@forgehand/shared/domain";
import { Button } from "@mantine/core";
import { LinkExternalIcon } from "@primer/octicons-react";
import { toast, useOperator, useSay } from "../data/actions.ts";
import { go, sheetLink } from "../data/address.ts";
import { useItem } from "../data/queries.ts";
import { outsideLink } from "../text/visible.ts";
import { capital, hasSetback } from "../text/words.ts";

function OpenSheet({ item, label, filled }: { item: ItemView; label: string; filled?: boolean }) {
  return (
    <Button component="a" size="xs" variant={filled ? "filled" : "default"} {...sheetLink(item.id)}>
      {label}
    </Button>
  );
}

/** The first thing that the item offers, if that takes no words and approves nothing. */
function OneTap({ item }: { item: ItemView }) {
  const detail = useItem(item.id).data;
  const say = useSay(item.id);
  const { isUnknown } = useOperator();
  const option = detail?.ask?.rev === item.ask?.rev ? detail?.options[0] : undefined;
  if (!option || !/^(retry|continue|start milestone \d+|budget [\d.]+ \w+)$/.test(option.command)) {
    return <OpenSheet item={item} label="Open" />;
  }

  async function send(text: string) {
    // The sheet asks who is speaking.
    if (isUnknown) return go({ item: item.id });
    const { outcome, replies } = await say.mutateAsync({ text, rev: item.ask?.rev });
    if (outcome === "refused") toast(replies.join(" ").replace(/\[([^[\]]*)\]\([^()]*\)|[`*]/g, "$1"), "red");
    if (outcome === "stored") toast("It is stored, and will be handled as soon as the gate is running.");
  }

  return (
    <Button
      size="xs"
      variant="default"
      title={capital(option.does)}
      loading={say.isPending}
      onClick={() => void send(option.command).catch((error: Error) => toast(error.message, "red"))}
    >
      {capital(option.command)}
    </Button>
  );
}

export function NextStep({ item }: { item: ItemView }) {
  if (item.frozen) return <OpenSheet item={item} label="Open" />;
  if (item.waitingFor === "approval") return <OpenSheet item={item} label={`Read the ${item.ask?.kind}`} filled />;
  if (item.waitingFor === "answer") return <OpenSheet item={item} label={hasSetback(item) ? "Decide" : "Answer"} />;
  if (item.waitingFor !== "merge" || !item.pr) return <OneTap item={item} />;
  return (
    <Button
      component="a"
      size="xs"
      variant="default"
      {...outsideLink(item.pr.url)}
      rightSection={<LinkExternalIcon size={12} />}
    >
      Review #{item.pr.number}
    </Button>
  );
}
