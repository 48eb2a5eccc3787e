import { cutWithNotice } from "@forgehand/shared/text";
import { z } from "zod";
import { IncomingEvent } from "@forgehand/chats";

const MAX_TEXT_LENGTH = 100_000;
/** A time further ahead than this is false. Whoever runs the writer's server can set it. */
const MAX_AHEAD_MS = 86_400_000;

/** An incoming event as it is stored. Only operators' events are. */
export const OperatorEvent = IncomingEvent.and(z.object({ operator: z.string() }));
export type OperatorEvent = z.infer<typeof OperatorEvent>;

export function toOperatorEvent(event: IncomingEvent, operator: string, now = new Date()): OperatorEvent {
  const at = Date.parse(event.at) > now.getTime() + MAX_AHEAD_MS ? now.toISOString() : event.at;
  return {
    ...event,
    ...("text" in event && { text: cutWithNotice(event.text, MAX_TEXT_LENGTH) }),
    at,
    operator,
  };
}
