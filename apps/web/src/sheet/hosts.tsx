import type { ItemDetail } from "@forgehand/shared/api";
import { Button } from "@mantine/core";
import { useOperator, useSay } from "../data/actions.ts";
import { hasEnded } from "../text/words.ts";
import { Outcome } from "./outcome.tsx";

/** A run chose the refused names, so they are never links. */
export function Hosts({ item }: { item: ItemDetail }) {
  const say = useSay(item.id);
  const { isUnknown } = useOperator();
  const { refusedHosts, allowedHosts } = item;
  if (hasEnded(item) || refusedHosts.length + allowedHosts.length === 0) return null;
  return (
    <section className="panel part" aria-label="Hosts">
      <header>
        <h3>Hosts</h3>
        {refusedHosts.length > 0 && (
          <span className="meta">Allow only a host that you know, since a run can send it the code.</span>
        )}
      </header>
      <ul className="hosts" tabIndex={0}>
        {refusedHosts.map((host) => (
          <li key={host}>
            <code>{host}</code>
            <span className="meta">Refused</span>
            <Button
              size="xs"
              variant="default"
              aria-label={`Allow host ${host}`}
              disabled={isUnknown || say.isPending}
              onClick={() => say.mutate({ text: `allow host ${host}` })}
            >
              Allow
            </Button>
          </li>
        ))}
        {allowedHosts.map((host) => (
          <li key={host}>
            <code>{host}</code>
            <span className="meta">Allowed</span>
          </li>
        ))}
      </ul>
      <Outcome item={item} say={say} />
    </section>
  );
}
