import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { KEY, startProvider, startScene, TOKEN } from "../testing/scene.ts";
import { MAX_BODY_BYTES } from "./body.ts";

const bearer = { authorization: `Bearer ${TOKEN}` };

test.each([
  ["ANTHROPIC_API_KEY", "/v1/messages", { "x-api-key": TOKEN }, { "x-api-key": KEY }],
  ["ANTHROPIC_AUTH_TOKEN", "/v1/messages", bearer, { authorization: `Bearer ${KEY}` }],
  ["CLAUDE_CODE_OAUTH_TOKEN", "/v1/messages", bearer, { authorization: `Bearer ${KEY}` }],
  ["OPENAI_API_KEY", "/v1/chat/completions", bearer, { authorization: `Bearer ${KEY}` }],
  ["CODEX_API_KEY", "/v1/responses", bearer, { authorization: `Bearer ${KEY}` }],
])("%s takes the stand-in's place, and only listed headers go with it", async (name, path, given, swapped) => {
  const scene = await startScene({
    env: (url) => ({ [name]: KEY, ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1` }),
  });
  const others = {
    "anthropic-beta": "a,b",
    "accept-encoding": "zstd",
    host: "other.test",
    "x-target-url": "other.test",
  };

  expect((await scene.ask({ path, headers: { ...given, ...others } })).status).toBe(200);

  expect(scene.seen[0].url).toBe(path);
  expect(scene.seen[0].headers).toEqual({
    ...swapped,
    "anthropic-beta": "a,b",
    "accept-encoding": "identity",
    "content-type": "application/json",
    "content-length": "13",
    connection: "keep-alive",
    host: new URL(scene.url).host,
  });
});

test("the agent's variables win over the project's, and its address keeps its path, query and custom headers", async () => {
  const scene = await startScene({
    projectEnv: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "not this one" },
    env: (url) => ({ ANTHROPIC_BASE_URL: `${url}/team/a/?api-version=1`, ANTHROPIC_CUSTOM_HEADERS: "X-Team: a" }),
  });

  await scene.ask({ path: "/v1/messages/count_tokens?beta=true&api-version=2&path=/v1/files" });

  const url = "/team/a/v1/messages/count_tokens?api-version=1&beta=true";
  expect(scene.seen).toMatchObject([{ url, headers: { "x-api-key": KEY, "x-team": "a" } }]);
  expect(scene.readings).toEqual([]);
});

test("a local server works with only an address, or with a word for a key, which stays whole in its answers", async () => {
  const answer = (response) => response.end("a placeholder");
  const path = "/v1/chat/completions";
  const open = await startScene({ answer, env: (url) => ({ OPENAI_BASE_URL: url }) });
  const keyed = await startScene({ answer, env: (url) => ({ OPENAI_BASE_URL: url, OPENAI_API_KEY: "placeholder" }) });

  expect(await open.ask({ path, headers: {} })).toMatchObject({ status: 200, text: "a placeholder" });
  await open.ask({ path, headers: bearer });
  expect(await keyed.ask({ path, headers: bearer })).toMatchObject({ status: 200, text: "a placeholder" });

  expect(open.seen.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  expect(keyed.seen).toMatchObject([{ url: "/chat/completions", headers: { authorization: "Bearer placeholder" } }]);
});

test("nothing but the model's routes passes, however a path is spelled", async () => {
  const scene = await startScene({ env: (url) => ({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url }) });
  const paths = ["/v1/files", "/v1/messages/batches", "/v1/messages/../files", "/v1/messages/%2e%2e/files"];
  const others = ["/v1/files?/v1/messages", "/v1/messages;x", "//v1/messages", "/v1/%6dessages", "/v1/responses"];
  const requests = [
    ...[...paths, ...others, `${scene.url}/v1/messages`].map((path) => ({ path })),
    { method: "PUT" },
    { headers: {} },
    { headers: { "x-api-key": "another" } },
  ];

  for (const request of requests)
    expect(await scene.ask(request), JSON.stringify(request)).toMatchObject({ status: 403 });
  expect(scene.seen).toEqual([]);
});

test("a run of the checks has no model, even if the project has a key", async () => {
  const scene = await startScene({ agent: null, projectEnv: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "none" } });
  expect(await scene.ask()).toMatchObject({ status: 403, text: expect.stringContaining("no model") });
});

test("the body that was checked is the one that is sent, and one that cannot be checked is refused", async () => {
  const scene = await startScene();
  const search = '"tools":[{"type":"web_search_20250305"}]';
  const statusOf = async (body) => (await scene.ask({ body })).status;

  expect(await statusOf(`{${search},"tools":[]}`)).toBe(200);
  expect(await statusOf(`{"tools":[],${search}}`)).toBe(403);
  expect(await statusOf("[]")).toBe(400);
  expect(await statusOf(`{"model":["m"]}`)).toBe(400);
  expect(await statusOf(`{"metadata":${"[".repeat(100_000)}${"]".repeat(100_000)}}`)).toBe(400);
  expect(await statusOf(`{"system":"${"x".repeat(MAX_BODY_BYTES)}"}`)).toBe(413);

  expect(scene.seen.map(({ body }) => body)).toEqual(['{"tools":[]}']);
  expect(scene.readings).toMatchObject([{ chars: '{"tools":[]}'.length }]);
});

test("a redirect is neither followed nor passed on", async () => {
  const other = await startProvider();
  const scene = await startScene({ answer: (response) => response.writeHead(307, { location: other.url }).end() });

  const { status, headers, text } = await scene.ask();

  expect([status, headers.location, other.seen]).toEqual([502, undefined, []]);
  expect(text).toContain("Set ANTHROPIC_BASE_URL");
});

test("a provider's error keeps its status and its waits, and loses the key, even when compressed", async () => {
  const sent = { "retry-after": "7", "x-request-id": KEY, "set-cookie": "a=b", "content-encoding": "gzip" };
  const scene = await startScene({ answer: (response) => response.writeHead(401, sent).end(gzipSync(`Bad: ${KEY}.`)) });

  const { status, headers, text } = await scene.ask();

  expect([status, text]).toEqual([401, "Bad: [redacted]."]);
  expect(Object.keys(headers).filter((name) => name in sent)).toEqual(["retry-after"]);
});

test("a key in a configured header is masked too", async () => {
  const scene = await startScene({
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_CUSTOM_HEADERS: `X-Team: builders1\nX-Auth: Bearer ${KEY}` }),
    answer: (response) => response.writeHead(401).end(`${KEY} of builders1`),
  });
  expect((await scene.ask()).text).toBe("[redacted] of builders1");
});

test("a provider that cannot be reached is a 502 with the cause, and costs nothing", async () => {
  const scene = await startScene();
  scene.server.close();

  const { status, text } = await scene.ask();

  expect(status).toBe(502);
  expect(JSON.parse(text).error.message).toContain(`${scene.url} cannot be reached: connect ECONNREFUSED`);
  expect(scene.readings).toMatchObject([{ how: "unsent" }]);
});
