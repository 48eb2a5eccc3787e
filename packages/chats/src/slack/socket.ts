import { z } from "zod";
import type { Fault } from "@forgehand/shared/fault";
import { parseJson } from "@forgehand/shared/text";
import type { Api } from "./api.ts";
import { refused, toFault, unavailable } from "./faults.ts";

export type Envelope = { type: string; body: unknown; ack(): Promise<void> };
type Handlers = {
  onEnvelope: (envelope: Envelope) => void;
  /** Called once. There is no fault when Slack asked for a fresh connection, as it does every few hours. */
  onEnd: (fault: Fault | null) => void;
};

const HELLO_DEADLINE_MS = 30_000;
const Disconnect = z.object({ type: z.literal("disconnect"), reason: z.string().max(80) });

function faultFor({ config }: Api, reason: string): Fault | null {
  if (reason === "warning" || reason === "refresh_requested") return null;
  if (reason !== "link_disabled") return unavailable(config, `closed the connection (${reason})`);
  return refused(config, "has Socket Mode turned off", "Turn it on under the app's Socket Mode.");
}

/** One Socket Mode connection. */
export function openSocket(api: Api, { onEnvelope, onEnd }: Handlers) {
  const client = api.newSocket((error) => end(toFault(api.config, "the socket's handshake", error)));
  let ended = false;
  let settle = () => {};
  const ready = new Promise<void>((resolve) => {
    settle = resolve;
  });

  function end(fault: Fault | null): void {
    if (ended) return;
    ended = true;
    clearTimeout(deadline);
    onEnd(fault);
    settle();
  }
  const deadline = setTimeout(() => end(unavailable(api.config, "did not say hello")), HELLO_DEADLINE_MS);

  // The SDK keeps the reason for a disconnect to itself, and acts on it in a listener that comes before this one.
  client.on("ws_message", (frame: unknown) => {
    const disconnect = Disconnect.safeParse(parseJson(String(frame))).data;
    if (disconnect) end(faultFor(api, disconnect.reason));
  });
  client.on("disconnected", () => queueMicrotask(() => end(unavailable(api.config, "dropped the connection"))));
  client.on("slack_event", ({ type, body, ack }: { type: string; body: unknown; ack: () => Promise<void> }) =>
    // An acknowledgement fails only on a closed socket, and Slack then sends the event again.
    onEnvelope({ type, body, ack: () => ack().catch(() => {}) }),
  );
  client.start().then(
    () => {
      clearTimeout(deadline);
      settle();
    },
    (error: unknown) =>
      end(error ? toFault(api.config, "apps.connections.open", error) : unavailable(api.config, "refused the socket")),
  );

  return {
    /** Settles once Slack has said hello, or the socket has ended. */
    ready,
    close() {
      end(null);
      client.disconnect().catch(() => {});
    },
  };
}
