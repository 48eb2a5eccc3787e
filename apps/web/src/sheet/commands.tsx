import type { ItemDetail } from "@forgehand/shared/api";
import { Button, Group, Menu } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { ChevronUpIcon } from "@primer/octicons-react";
import { useState } from "react";
import { capital } from "../text/words.ts";

/** Long enough that a click meant for what was there before cannot land on a new approval. */
const ARMING_MS = 800;
const ENDINGS = ["abandon", "project complete"];
const SELDOM = ["status", "help", "relevance", ...ENDINGS];

type Option = ItemDetail["options"][number];
type Props = {
  options: Option[];
  rev: number | undefined;
  disabled: boolean;
  /** An approval is offered only beside the plan. */
  showsAsk: boolean;
  showAsk: () => void;
  send: (command: string) => void;
  /** Begins a command that needs words. */
  begin: (words: string) => void;
};

function Approve({ rev, disabled, onClick }: Pick<Props, "rev" | "disabled"> & { onClick: () => void }) {
  const [isArmed, arm] = useState(false);
  useTimeout(() => arm(true), ARMING_MS, { autoInvoke: true });
  return (
    <Button disabled={disabled || !isArmed} onClick={onClick}>
      Approve rev-{rev}
    </Button>
  );
}

export function Commands({ options, rev, disabled, showsAsk, showAsk, send, begin }: Props) {
  const [ending, confirm] = useState<Option | null>(null);
  const seldom = options.filter(({ command }) => SELDOM.includes(command));

  if (ending) {
    return (
      <Group gap="xs">
        <span className="confirm">This will {ending.does}. It cannot be undone.</span>
        <Button variant="default" autoFocus onClick={() => confirm(null)}>
          Cancel
        </Button>
        <Button
          color="red"
          disabled={disabled}
          onClick={() => {
            send(ending.command);
            confirm(null);
          }}
        >
          {capital(ending.command)}
        </Button>
      </Group>
    );
  }

  function button({ command, does }: Option, index: number) {
    if (command === "approve") {
      if (showsAsk) return <Approve key={rev} rev={rev} disabled={disabled} onClick={() => send(command)} />;
      return (
        <Button key={command} variant="light" onClick={showAsk}>
          Read rev-{rev}
        </Button>
      );
    }
    const words = command.includes("<") ? command.slice(0, command.indexOf("<")).trimEnd() : null;
    return (
      <Button
        key={command}
        variant={index === 0 && command !== "stop" ? "filled" : "default"}
        title={capital(does)}
        disabled={disabled}
        onClick={() => (words ? begin(words) : send(command))}
      >
        {words ? `${capital(words)}…` : capital(command)}
      </Button>
    );
  }

  return (
    <Group gap="xs" className="commands">
      {options.filter((option) => !seldom.includes(option)).map(button)}
      {seldom.length > 0 && (
        <Menu position="top-end" shadow="md">
          <Menu.Target>
            <Button ml="auto" px="xs" variant="subtle" color="gray" disabled={disabled} aria-label="More commands">
              <span className="wide">More</span>
              <ChevronUpIcon />
            </Button>
          </Menu.Target>
          <Menu.Dropdown maw="90vw">
            {seldom.map((option) => (
              <Menu.Item
                key={option.command}
                c={ENDINGS.includes(option.command) ? "var(--bad)" : undefined}
                onClick={() => (ENDINGS.includes(option.command) ? confirm(option) : send(option.command))}
              >
                {capital(option.command)}
                <span className="meta">{capital(option.does)}</span>
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </Group>
  );
}
