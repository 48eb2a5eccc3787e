// Which step of the item's own run the status names.
import type { EventOf } from "@forgehand/shared/domain";
import type { Item } from "../../state/item.ts";
import { isLive } from "../../state/queries.ts";
import { type Decision, stay } from "../decision.ts";

export function onRunStep(item: Item, { run, step }: Pick<EventOf<"run.step">, "run" | "step">): Decision {
  if (!isLive(item) || item.activity.kind !== "running" || item.activity.run !== run) return stay(item);
  const { step: _, ...activity } = item.activity;
  return stay({ ...item, activity: step ? { ...activity, step } : activity });
}

/** Its checkout is over. */
export const onRunStarted = (item: Item, { run }: EventOf<"run.started">) => onRunStep(item, { run, step: null });
