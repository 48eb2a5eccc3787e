import type { ItemDetail, MessageResult } from "@forgehand/shared/api";
import { ActionIcon, Alert, Button, Group, Textarea } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { PaperAirplaneIcon } from "@primer/octicons-react";
import { useRef } from "react";
import { useOperator, useSay } from "../data/actions.ts";
import { YouAre } from "../shell/you-are.tsx";
import { Commands } from "./commands.tsx";
import type { Draft } from "./draft.ts";
import { Outcome } from "./outcome.tsx";
import type { Reading } from "./reading.ts";

type Props = {
  item: ItemDetail;
  reading: Reading;
  draft: Draft;
  showsAsk: boolean;
  showAsk: () => void;
};

function Notice({ words, action, onClick }: { words: string; action: string; onClick: () => void }) {
  return (
    <Alert color="yellow" py="xs">
      <Group justify="space-between" gap="xs">
        <b>{words}</b>
        <Button size="xs" variant="default" onClick={onClick}>
          {action}
        </Button>
      </Group>
    </Alert>
  );
}

export function Composer({ item, reading: { ask, seen, newer, turnTo }, draft, showsAsk, showAsk }: Props) {
  const say = useSay(item.id);
  const { isUnknown } = useOperator();
  const box = useRef<HTMLTextAreaElement>(null);
  const lastRev = item.asks.at(-1)?.rev ?? 0;
  const disabled = isUnknown || say.isPending || newer !== undefined;
  // On a phone such a refusal covers the ask that it has turned to.
  const wasStale = say.data?.outcome === "refused" && seen.rev > (say.variables?.rev ?? say.variables?.seen ?? 0);
  const isDraftOld = !newer && !wasStale && seen.isOpen && draft.text.trim() !== "" && draft.seen.rev < seen.rev;

  function send(text: string, isDraft = false) {
    if (disabled || !text.trim()) return;
    const { rev, isOpen } = isDraft ? draft.seen : seen;
    const onSuccess = ({ outcome, item: after }: MessageResult) => {
      if (isDraft && outcome !== "refused") draft.clear(text);
      // The next ask is no surprise to someone who has just answered this one, or been told that it is stale.
      if (outcome === "accepted" || outcome === "refused") turnTo(after.ask?.rev ?? lastRev + 1);
    };
    // Naming a closed ask would have `continue`, `allow` and the like refused, which need none.
    say.mutate(isOpen ? { text, rev } : { text, seen: rev }, { onSuccess });
  }

  function begin(words: string) {
    if (!draft.text.startsWith(`${words} `)) draft.write(`${words} ${draft.text}`);
    box.current?.focus();
  }

  function readNewer() {
    if (wasStale) say.reset();
    turnTo(lastRev);
    showAsk();
  }

  return (
    <div className="composer">
      <Outcome item={item} say={say} />
      {newer && (
        <Notice
          words={
            showsAsk
              ? `rev-${newer.rev} has replaced rev-${seen.rev} while you were reading.`
              : `rev-${newer.rev} has arrived.`
          }
          action={`Show rev-${newer.rev}`}
          onClick={readNewer}
        />
      )}
      {isDraftOld && (
        <Notice
          words={`This draft was written before rev-${seen.rev}, and does not answer it.`}
          action={`Use it for rev-${seen.rev}`}
          onClick={draft.rebind}
        />
      )}
      <YouAre untilChosen />
      <Commands
        options={item.options}
        rev={(showsAsk ? ask : item.ask)?.rev}
        showsAsk={showsAsk && !wasStale}
        showAsk={readNewer}
        {...{ disabled, begin }}
        send={(command) => send(command)}
      />
      <Group gap="xs" wrap="nowrap" align="end">
        <Textarea
          ref={box}
          flex={1}
          autosize
          maxRows={6}
          aria-label="Message"
          placeholder="A command, answer or note"
          value={draft.text}
          onChange={(event) => draft.write(event.target.value)}
          onKeyDown={getHotkeyHandler([["mod+Enter", () => send(draft.text, true)]])}
        />
        <ActionIcon
          size={36}
          aria-label="Send"
          title="Send (Ctrl+Enter)"
          loading={say.isPending}
          disabled={disabled || !draft.text.trim()}
          onClick={() => send(draft.text, true)}
        >
          <PaperAirplaneIcon />
        </ActionIcon>
      </Group>
    </div>
  );
}
