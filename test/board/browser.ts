import { once } from "node:events";
import { createServer, request } from "node:http";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../support/programs.ts";
import { SERVER_TOKEN } from "../support/world.ts";

const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** One Chromium for a suite. It gives a function that opens a tab with a profile of its own. */
export function useChromium() {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram("chromium"), args: QUIET });
  });
  afterAll(() => browser.close());

  return async function openTab(url, options = {}) {
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      reducedMotion: "reduce",
      ...options,
    });
    onTestFinished(() => context.close());
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const mishaps = [];
    page.on("pageerror", (error) => mishaps.push(error.message));
    page.on("dialog", (dialog) => mishaps.push(`A script ran: ${dialog.message()}`));
    page.on("console", (line) => line.text().includes("Content Security Policy") && mishaps.push(line.text()));
    page.on("request", (sent) => new URL(sent.url()).origin !== new URL(url).origin && mishaps.push(sent.url()));
    await page.goto(url);
    return { ...boardIn(page), mishaps };
  };
}

function boardIn(page) {
  const region = (name) => page.getByRole("region", { name, exact: true });
  const is = (state) => page.locator("[role=status]").getByText(state, { exact: true }).waitFor();
  return {
    page,
    region,
    is,
    sheet: page.getByRole("dialog"),
    button: (name, within = page) => within.getByRole("button", { name, exact: true }),
    card: (where, issue) => region(where).getByRole("article", { name: `demo#${issue.number}`, exact: true }),
    logIn: async (token = SERVER_TOKEN) => {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
      if (token === SERVER_TOKEN) await is("Live");
    },
    tabTo: async (target) => {
      await target.waitFor();
      for (let presses = 0; presses < 150; presses++) {
        if (await target.evaluate((element) => element === document.activeElement)) return;
        await page.keyboard.press("Tab");
      }
      throw new Error(`The Tab key never reached ${target}.`);
    },
  };
}

/** Waits until the text shows within `locator`. */
export const shows = (locator, text) => expect.poll(() => locator.innerText(), { timeout: 60_000 }).toContain(text);

export async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A reverse proxy that serves Forgehand under /forge only, and answers 502 while Forgehand is down. */
export async function proxyTo(port) {
  const proxy = { url: "", answers: [] };
  const origin = await serve((incoming, outgoing) => {
    if (!incoming.url.startsWith("/forge")) return outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    const path = incoming.url.replace(/^\/forge\/?/, "/");
    const record = (status) => proxy.answers.push({ path, status, cookie: headers.cookie, referer: headers.referer });
    const upstream = request({ host: "127.0.0.1", port, path, method, headers, agent: false }, (answer) => {
      record(answer.statusCode);
      answer.on("error", () => outgoing.destroy()).pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    upstream.on("error", () => {
      if (outgoing.headersSent) return outgoing.destroy();
      record(502);
      outgoing.writeHead(502).end("<h1>Bad Gateway</h1>");
    });
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  });
  proxy.url = `${origin}/forge`;
  return proxy;
}
