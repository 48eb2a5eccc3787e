import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { judgeProxy } from "./proxy.ts";

test("doctor names the proxy without its login, and the variables that would not work", () => {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  function said(env: NodeJS.ProcessEnv) {
    const verdict = judgeProxy(join(folder, "forgehand.yaml"), env);
    return verdict && `${verdict.status}: ${verdict.message}`;
  }

  expect(said({})).toBeNull();
  expect(said({ HTTPS_PROXY: "me:secret@p.test:3128" })).toMatch(/^ok: .* through http:\/\/p.test:3128.$/);
  expect(said({ HTTP_PROXY: "p.test" })).toMatch(/^warn: .* reached directly/);
  expect(said({ HTTPS_PROXY: "socks5://p.test" })).toMatch(/^fail: HTTPS_PROXY is not/);

  writeFileSync(join(folder, ".env"), "HTTPS_PROXY=p.test\n");
  expect(said({})).toMatch(/^warn: HTTPS_PROXY is in .env/);
  expect(said({ HTTPS_PROXY: "p.test" })).toMatch(/^ok/);
});
