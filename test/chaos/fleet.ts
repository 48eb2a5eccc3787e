import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { freePort } from "../support/until.ts";

/** Every service is in two processes, and no process can see an item through by itself. */
const LAYOUT = {
  A: ["intake", "gate", "publisher", "board"],
  B: ["intake", "vm", "executor", "publisher"],
  C: ["gate", "vm", "executor", "board"],
};

/** A replica keeps its port across restarts. */
export async function startFleet(world) {
  const fleet = [];
  for (const [name, services] of Object.entries(LAYOUT)) {
    const port = await freePort();
    const replica = {
      name,
      services,
      process: null,
      async start() {
        replica.process = await world.serve(services, port, { TEST_KEEPS_CODE: "1" });
      },
    };
    fleet.push(replica);
  }
  await Promise.all(fleet.map((replica) => replica.start()));
  return fleet;
}

/** Shares Gitea's webhooks among `targets`. `copies` is asked how many of each delivery to pass on. */
export async function startWebhookRelay() {
  let turn = 0;
  async function pass(incoming) {
    const body = await buffer(incoming);
    const headers = Object.entries(incoming.headers).filter(([name]) => /^(x-|content-type)/.test(name));
    const copies = Array.from({ length: relay.copies() }, () => relay.targets[turn++ % relay.targets.length]);
    const signal = AbortSignal.timeout(5_000);
    await Promise.all(copies.map((url) => fetch(url + incoming.url, { method: "POST", headers, body, signal })));
  }
  const server = createServer((incoming, outgoing) => {
    // Gitea never retries, so a delivery to a dead intake is just lost.
    void pass(incoming).catch(() => {});
    incoming.on("end", () => outgoing.writeHead(202).end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const relay = {
    port: server.address().port,
    targets: [],
    copies: () => 1,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return relay;
}
