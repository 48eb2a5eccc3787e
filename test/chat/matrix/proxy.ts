import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";

const PREFIX = "/matrix";

/** A new message, in clear or encrypted. Its relation is in clear either way. */
const isPost = (url, body) =>
  /\/send\/m\.room\.(?:message|encrypted)\//.test(url.pathname) &&
  !["m.replace", "m.annotation"].includes(JSON.parse(body.toString())["m.relates_to"]?.rel_type);

/** Stands between the bot and a homeserver, under a path of its own, and makes things go wrong on demand. */
export async function startProxy(upstream) {
  const postTimes = [];
  const polls = new Set();
  let isDown = false;
  let nextPost = null;
  let firstSince = null;
  let replay = null;
  let replayedPolls = 0;

  function forward(incoming, url, body, onAnswer, outgoing) {
    const { host: _host, connection: _connection, ...headers } = incoming.headers;
    const options = { method: incoming.method, headers, agent: false };
    const sent = request(upstream + url.pathname.slice(PREFIX.length) + url.search, options, (answer) => {
      buffer(answer).then(
        (bytes) => onAnswer(answer, bytes),
        () => outgoing.destroy(),
      );
    });
    sent.on("error", () => sent.dropped || outgoing.destroy()).end(body);
    return () => Object.assign(sent, { dropped: true }).destroy();
  }

  async function serve(incoming, outgoing) {
    const url = new URL(incoming.url, "http://127.0.0.1");
    const body = await buffer(incoming);
    if (!url.pathname.startsWith(`${PREFIX}/`)) return outgoing.writeHead(404).end("Not here.");
    const pass = (answer, bytes) => outgoing.writeHead(answer.statusCode, answer.headers).end(bytes);

    if (url.pathname.endsWith("/sync")) return serveSync(incoming, url, pass, outgoing);
    if (!isPost(url, body)) return forward(incoming, url, body, pass, outgoing);

    postTimes.push(Date.now());
    const fault = nextPost;
    nextPost = null;
    if (!fault?.limitMs) return forward(incoming, url, body, fault ? () => outgoing.destroy() : pass, outgoing);
    outgoing.writeHead(429, { "content-type": "application/json", "retry-after": Math.ceil(fault.limitMs / 1000) });
    outgoing.end(JSON.stringify({ errcode: "M_LIMIT_EXCEEDED", retry_after_ms: fault.limitMs }));
  }

  /** A redelivery answers one poll with the bot's first position, so that it reads everything again from there. */
  function serveSync(incoming, url, pass, outgoing) {
    const since = url.searchParams.get("since");
    const rewind = () => outgoing.end(JSON.stringify({ next_batch: firstSince }));
    firstSince ??= since;
    if (replay && since) {
      if (!replay.rewound) {
        replay.rewound = true;
        return rewind();
      }
      // Another request than any before it, which the server cannot answer from its cache.
      url.searchParams.set("timeout", String(++replayedPolls));
      if (since !== firstSince || replay.read) {
        replay.done();
        replay = null;
      } else replay.read = true;
    }
    const drop = forward(incoming, url, "", pass, outgoing);
    const interrupt = () => {
      drop();
      if (since && !outgoing.headersSent) outgoing.end(JSON.stringify({ next_batch: since }));
    };
    if (since) polls.add(interrupt);
    outgoing.on("close", () => {
      polls.delete(interrupt);
      drop();
    });
  }

  const server = createServer((incoming, outgoing) => void serve(incoming, outgoing).catch(() => outgoing.destroy()));
  server.keepAliveTimeout = 600_000;
  server.on("connection", (socket) => isDown && socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}${PREFIX}`,
    postTimes,
    limitNextPost(limitMs) {
      nextPost = { limitMs };
    },
    loseNextPostResponse() {
      nextPost = { lose: true };
    },
    /** Returns when a listening bot has been through it all again. */
    redeliver: () =>
      new Promise((done) => {
        replay = { done };
        for (const interrupt of polls) interrupt();
        polls.clear();
      }),
    down() {
      isDown = true;
      server.closeAllConnections();
    },
    up() {
      isDown = false;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
