import { setImmediate } from "node:timers/promises";
import { createLogger } from "@forgehand/observability/log";
import { afterEach, expect, test, vi } from "vitest";
import { createMeter } from "./index.ts";

afterEach(() => vi.useRealTimers());

const PRICES = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75, cacheWrite1h: 6 };
const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

function setUp({ prices = PRICES, limits = {}, spend = {} } = {}) {
  const rows = new Map();
  const ledger = {
    isDown: false,
    refusals: [],
    read: async () => ({ tokens: 0, usd: 0, todayUsd: 0, budgetTokens: null, budgetUsd: null, ...spend }),
    async write(charge) {
      await setImmediate();
      if (ledger.isDown) throw new Error("The database is down.");
      rows.set(charge.id, charge);
    },
    refuse: async (_, limit) => void ledger.refusals.push(limit),
  };
  const config = {
    agents: new Map([["coder", { prices }]]),
    projects: new Map([["demo", { limits: { itemTokens: null, itemUsd: null, dailyUsd: null, ...limits } }]]),
  };
  const meter = createMeter({
    config,
    ledger,
    log: createLogger({ secrets: [], env: { FORGEHAND_LOG_LEVEL: "error" } }),
  });
  const grant = { runId: "run", project: "demo", agent: "coder" };
  // The default body is 400 characters long, which is estimated at 100 tokens.
  const call = (api, { model = "own", body = { text: "x".repeat(389) } } = {}) =>
    meter({ grant, api, model, body, chars: JSON.stringify(body).length, url: new URL("http://127.0.0.1:1/v1") });
  const last = () => [...rows.values()].at(-1);
  async function count(api, answer, { status = 200, how = "complete", step = 7, ...options } = {}) {
    const reading = await call(api, options);
    reading.answered(status, "");
    const bytes = Buffer.from(answer);
    for (let at = 0; at < bytes.length; at += step) await reading.read(bytes.subarray(at, at + step));
    await reading.end(how);
    return last();
  }
  return { ledger, rows, call, count, last };
}

const cachedInput = {
  input_tokens: 1000,
  cache_read_input_tokens: 2000,
  cache_creation_input_tokens: 700,
  cache_creation: { ephemeral_5m_input_tokens: 300, ephemeral_1h_input_tokens: 400 },
};
const START = { type: "message_start", message: { usage: { ...cachedInput, output_tokens: 1 } } };
const TEXT = { type: "content_block_delta", delta: { type: "text_delta", text: "é".repeat(40) } };
const END = { type: "message_delta", usage: { input_tokens: 1000, cache_read_input_tokens: null, output_tokens: 50 } };
const RESPONSE = { usage: { input_tokens: 3000, input_tokens_details: { cached_tokens: 2000 }, output_tokens: 50 } };
const CHAT = { usage: { prompt_tokens: 3000, prompt_tokens_details: { cached_tokens: 2000 }, completion_tokens: 50 } };
const WORDS = { choices: [{ delta: { role: "assistant", content: "x".repeat(40) } }], usage: null };

test.for([
  ["streamed Messages", "messages", sse(START, TEXT, END), 3750, 0.007875],
  ["whole Messages", "messages", JSON.stringify({ usage: { ...cachedInput, output_tokens: 50 } }), 3750, 0.007875],
  ["streamed Responses", "responses", sse({ type: "response.completed", response: RESPONSE }), 3050, 0.00435],
  ["incomplete Responses", "responses", sse({ type: "response.incomplete", response: RESPONSE }).trim(), 3050, 0.00435],
  ["whole Responses", "responses", JSON.stringify(RESPONSE, null, 2), 3050, 0.00435],
  ["a streamed chat", "chat", `${sse(WORDS, { choices: [], ...CHAT })}data: [DONE]\n\n`, 3050, 0.00435],
  ["a whole chat", "chat", JSON.stringify(CHAT), 3050, 0.00435],
])("the usage of %s is counted once, with its cache", async ([, api, answer, tokens, usd]) => {
  const { count, rows } = setUp();
  expect(await count(api, answer)).toMatchObject({
    tokens,
    usd: expect.closeTo(usd, 9),
    estimated: false,
    openForMs: null,
  });
  expect(rows.size).toBe(1);
});

test("the price list prices both cache lifetimes and a tier, and an unknown model has no price", async () => {
  const { count } = setUp({ prices: null });
  expect((await count("messages", sse(START, END), { model: "claude-sonnet-4-5" })).usd).toBeCloseTo(0.007875, 9);
  const usdAt = async (service_tier) =>
    (await count("responses", JSON.stringify({ ...RESPONSE, model: "gpt-5.4", service_tier }))).usd;
  expect(await usdAt("priority")).toBeGreaterThan(await usdAt("default"));
  expect(await count("chat", JSON.stringify(CHAT))).toMatchObject({ tokens: 3050, usd: null });
});

test("a streamed chat is asked for its usage, whatever the client wants", async () => {
  const { call } = setUp();
  const reading = await call("chat", { body: { stream: true, stream_options: { include_usage: false, other: 1 } } });
  expect(reading.body).toEqual({ stream: true, stream_options: { include_usage: true, other: 1 } });
  await reading.end("unsent");
});

test("an answer without usage is estimated, and an error is free", async () => {
  const { count } = setUp();
  expect(await count("chat", sse(WORDS))).toMatchObject({
    tokens: 110,
    usd: expect.closeTo(0.00045, 9),
    estimated: true,
  });
  expect(await count("messages", sse(START, TEXT), { how: "cut" })).toMatchObject({ tokens: 3710, estimated: false });
  expect(
    (await count("chat", JSON.stringify({ usage: { prompt_tokens: -5, completion_tokens: "9" } }))).tokens,
  ).toBeGreaterThan(100);
  expect(await count("messages", sse({ type: "error", error: {} }))).toMatchObject({ tokens: 0, usd: 0 });
  expect(await count("messages", '{"error":{}}', { status: 529 })).toMatchObject({ tokens: 0, usd: 0 });
});

test("an event that is too large to keep is passed over, and the usage after it counts", async () => {
  const answer = sse(START, { ...TEXT, delta: { text: "x".repeat(9 * 1024 * 1024) } }, END);
  expect(await setUp().count("messages", answer, { step: 65_536 })).toMatchObject({ tokens: 3750 });
});

test("a request that gets no answer is estimated only if the provider can have worked on it", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { call, last } = setUp();
  for (const [how, afterMs, tokens] of [
    ["unsent", 5000, 0],
    ["cut", 0, 0],
    ["cut", 5000, 100],
  ]) {
    const reading = await call("responses");
    vi.setSystemTime(Date.now() + afterMs);
    await reading.end(how);
    expect(last().tokens).toBe(tokens);
  }
});

test("the first figures are stored at once, and the final ones before the client has them", async () => {
  const { call, last } = setUp();
  const reading = await call("messages");
  reading.answered(200, "");
  await reading.read(Buffer.from(sse(START)));
  await vi.waitFor(() => expect(last()).toMatchObject({ tokens: 3701, openForMs: expect.any(Number) }));
  await reading.read(Buffer.from(sse(END)));
  expect(last()).toMatchObject({ tokens: 3750, openForMs: null });
});

test("the first chunk goes ahead of the write of its figures", async () => {
  const { ledger, call } = setUp({ limits: { itemTokens: 5000 } });
  const write = vi.spyOn(ledger, "write");
  const reading = await call("messages");
  reading.answered(200, "");
  await reading.read(Buffer.from(sse(START)));
  // A response's bytes leave on the next tick.
  await new Promise((resolve) => process.nextTick(resolve));
  expect(write).toHaveBeenCalledTimes(1);
  await setImmediate();
  expect(write).toHaveBeenLastCalledWith(expect.objectContaining({ tokens: 3701 }));
  await reading.end("cut");
});

test("under a limit, a request is sent only once its charge is stored, and is free if that fails", async () => {
  const { ledger, rows, call, last } = setUp({ limits: { itemTokens: 5000 } });
  ledger.isDown = true;
  await expect(call("chat")).rejects.toThrow("was not sent");
  ledger.isDown = false;
  const reading = await call("chat");
  expect([...rows.values()].map(({ tokens }) => tokens)).toEqual([0, 100]);
  expect(last().openForMs).not.toBeNull();
  await reading.end("unsent");
});

test("a run's next request waits for a count that the database did not take", async () => {
  const { ledger, rows, count, call } = setUp({ limits: { itemUsd: 5 } });
  const reading = await call("chat");
  ledger.isDown = true;
  reading.answered(200, "");
  await reading.read(Buffer.from(JSON.stringify(CHAT)));
  await reading.end("complete");
  await expect(call("chat")).rejects.toThrow("not counted yet");
  ledger.isDown = false;
  await count("chat", JSON.stringify(CHAT));
  expect([...rows.values()].map(({ tokens }) => tokens)).toEqual([3050, 3050]);
});

test.for([
  [
    { limits: { itemUsd: 2 }, spend: { usd: 2 } },
    { kind: "itemUsd", amount: 2 },
  ],
  [
    { limits: { itemTokens: 10 }, spend: { tokens: 50, budgetTokens: 20 } },
    { kind: "itemTokens", amount: 20 },
  ],
  [
    { limits: { itemUsd: 2, dailyUsd: 3 }, spend: { usd: 2, budgetUsd: 9, todayUsd: 3 } },
    { kind: "dailyUsd", amount: 3 },
  ],
  [
    { limits: { dailyUsd: 3 }, prices: null },
    { kind: "unpriced", agent: "coder", model: "own" },
  ],
])("a request is refused before anything is spent: %j", async ([settings, limit]) => {
  const { call, ledger, rows } = setUp(settings);
  await expect(call("chat")).rejects.toMatchObject({ status: 402 });
  expect([ledger.refusals, rows.size]).toEqual([[limit], 0]);
});

test("prices of 0 are known, and a limit in tokens needs no price", async () => {
  const free = setUp({ prices: { input: 0, output: 0 }, limits: { itemUsd: 1 } });
  expect(await free.count("chat", JSON.stringify(CHAT))).toMatchObject({ tokens: 3050, usd: 0 });
  const unpriced = setUp({ prices: null, limits: { itemTokens: 9 } });
  expect(await unpriced.count("chat", JSON.stringify(CHAT))).toMatchObject({ tokens: 3050, usd: null });
});
