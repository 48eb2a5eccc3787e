import { expect, test } from "vitest";
import { hostProxyFor } from "./choose.ts";

const chosen = (url: string, env: NodeJS.ProcessEnv) => {
  const proxy = hostProxyFor(new URL(url), env);
  return proxy && `${proxy.variable} ${proxy.url.protocol}//${proxy.url.hostname}:${proxy.port}`;
};

test("each scheme has its variable, the lower-case one wins, and a bare host is a plain HTTP proxy", () => {
  expect(chosen("https://a.test", { HTTPS_PROXY: "p.test:3128" })).toBe("HTTPS_PROXY http://p.test:3128");
  expect(chosen("https://a.test", { HTTPS_PROXY: "p.test", https_proxy: "https://q.test" })).toBe(
    "https_proxy https://q.test:443",
  );
  expect(chosen("http://a.test", { HTTP_PROXY: "http://p.test", http_proxy: "" })).toBe("HTTP_PROXY http://p.test:80");
  expect(chosen("http://a.test", { HTTPS_PROXY: "p.test", ALL_PROXY: "socks5://p.test" })).toBeNull();
});

test.each([
  ["", "localhost:3000", true],
  ["", "127.0.0.2", true],
  ["", "[::1]", true],
  ["*", "a.test", true],
  ["corp.test", "corp.test", true],
  ["other.test, CORP.test", "git.corp.test.", true],
  [".corp.test", "corp.test", true],
  ["*.corp.test", "a.b.corp.test", true],
  ["corp.test", "notcorp.test", false],
  ["corp.test:443", "corp.test", true],
  ["corp.test:8443", "corp.test", false],
  ["10.0.0.0/8", "10.1.2.3", true],
  ["10.0.0.0/8", "11.1.2.3", false],
  ["10.0.0.0/99,/,.,fd00::/8,2.3", "10.1.2.3", false],
  ["10.1.2.3:443", "10.1.2.3", true],
  ["fd00::/8", "[fd12::5]", true],
  ["[fd12::5]:443", "[fd12::5]", true],
  ["fd12:0::5", "[fd12::5]", true],
  [",.,", "a.test", false],
])("with NO_PROXY=%s, that %s is reached directly is %s", (NO_PROXY, host, isDirect) => {
  expect(chosen(`https://${host}`, { HTTPS_PROXY: "p.test", NO_PROXY }) === null).toBe(isDirect);
});

test.each(["socks5://me:secret@p.test", "http://me:secret@", "http://me:12/secret@p.test", "me:1#secret@p.test"])(
  "%s is refused, and not quoted",
  (HTTPS_PROXY) => {
    expect(() => chosen("https://a.test", { HTTPS_PROXY })).toThrow(/^HTTPS_PROXY is not an HTTP proxy(?!.*secret)/);
  },
);
