import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { buffer } from "node:stream/consumers";
import { until } from "./until.ts";

const KINDS = {
  "create pull request": /^POST .*\/pulls$/,
  "list pull requests": /^GET .*\/pulls\?/,
  "create issue": /^POST .*\/issues$/,
  "create comment": /^POST .*\/issues\/\d+\/comments$/,
  "edit comment": /^PATCH .*\/issues\/comments\/\d+$/,
  react: /^POST .*\/reactions$/,
  download: /^GET \/attachments\//,
  "list comments": /^GET .*\/issues\/\d+\/comments$/,
  "close issue": /^PATCH .*\/issues\/\d+$/,
  "create review": /^POST .*\/reviews$/,
  "list review comments": /^GET .*\/reviews\/\d+\/comments/,
  "list changes": /^GET .*\/issues(?:\/search)?\?/,
  poll: /^GET .*\/issues\/search\?.*&page=1$/,
  "read timeline": /^GET .*\/timeline$/,
  fetch: /service=git-upload-pack$/,
  push: /^POST .*\/git-receive-pack$/,
  anything: /./,
};

/** Stands between Forgehand and the real Gitea, and drops, delays or fails the requests that a test picks. */
export async function startForgeProxy(target) {
  const requests = [];
  const rules = new Set();

  const server = createServer((incoming, outgoing) => {
    void take(incoming, outgoing).catch(() => outgoing.destroy());
  });

  async function take(incoming, outgoing) {
    const body = await buffer(incoming);
    const { method, headers } = incoming;
    const request = {
      method,
      path: incoming.url,
      authorization: headers.authorization,
      text: body.toString(),
      at: Date.now(),
      fromPort: incoming.socket.remotePort,
      /** Lets Gitea act on it, and tells Forgehand nothing. */
      async forward() {
        const [response] = await once(
          send(target + request.path, { method, headers, agent: false }).end(body),
          "response",
        );
        return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
      },
      answer: (response) => outgoing.writeHead(response.status, response.headers).end(response.body),
      pass: async () => request.answer(await request.forward()),
      drop: () => outgoing.destroy(),
    };
    requests.push(request);
    const rule = [...rules].find(
      ({ kind, holding }) => KINDS[kind].test(`${method} ${request.path}`) && request.text.includes(holding),
    );
    await (rule ? rule.handle(request) : request.pass());
  }

  /** Handles every such request, until the function that it returns is called. */
  function intercept(kind, handle, holding = "") {
    const rule = { kind, handle, holding };
    rules.add(rule);
    return () => rules.delete(rule);
  }

  /** Keeps the next such request from Gitea. The function that it returns waits for it. */
  function hold(kind, holding = "") {
    let held;
    const release = intercept(
      kind,
      (request) => {
        held = request;
        release();
      },
      holding,
    );
    return () => until(`a request to ${kind}`, () => held);
  }

  const seen = (kind) => requests.filter(({ method, path }) => KINDS[kind].test(`${method} ${path}`));

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    intercept,
    hold,
    seen,
    fail: (kind, status, headers = {}) => intercept(kind, (request) => request.answer({ status, headers, body: "{}" })),
    writes: () => requests.filter(({ method, path }) => method !== "GET" && !path.endsWith("/git-upload-pack")),
    /** Waits until there have been this many more such requests. */
    async more(count, kind) {
      const wanted = seen(kind).length + count;
      await until(`${count} more requests to ${kind}`, () => seen(kind).length >= wanted);
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
