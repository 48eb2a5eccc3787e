import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { MODEL_KEY, startRefusingProvider } from "../support/scripted-model.ts";
import { startSshd } from "../support/sshd.ts";
import { give, HOUR_MS, PLAN, test, until } from "./bench.ts";

const HAS_IPV6 = Object.values(networkInterfaces()).some((own) => own.some(({ address }) => address === "::1"));
const ASK_MODEL =
  'curl -s -o /dev/null -w "model %{http_code}\\n" -H "authorization: Bearer $OPENAI_API_KEY" --json \'{"model":"m"}\' "$OPENAI_BASE_URL/responses"';

/** It answers 418, which nothing on the way would. */
async function startProvider() {
  const provider = await startRefusingProvider(418, {});
  onTestFinished(provider.stop);
  return { ...provider, env: { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: MODEL_KEY } };
}

async function startEcho(host = "127.0.0.1") {
  const server = createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket).on("error", () => {}));
  await once(server.listen(0, host), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A command that sends a megabyte, closes its half, and says how much came back. */
const echoAt = (host, port) =>
  `node -e 'let size = 0; net.connect(${port}, "${host}").end(Buffer.alloc(1e6)).on("data", (piece) => (size += piece.length))` +
  `.on("error", (error) => (size = error.code)).on("close", () => console.log("${host}", size))'`;

suiteNeeding("bwrap")("in a sealed sandbox", () => {
  test("setup, checks and teardown reach the VM's listed port, and no other", { tags: "long" }, async ({ bench }) => {
    const [listed, unlisted] = [await startEcho(), await startEcho()];
    const project = {
      network: { allow: [`127.0.0.1:${listed}`] },
      setup: [echoAt("127.0.0.1", listed)],
      checks: [echoAt("127.0.0.1", unlisted)],
      teardown: [echoAt("localhost", listed)],
    };
    await bench.start({ sandbox: true, project });

    const { log } = await bench.run("checks");

    expect(log).toMatch(/^127.0.0.1 1000000$.*^127.0.0.1 ECONNREFUSED$.*^localhost 1000000$/ms);
  });

  test.runIf(HAS_IPV6)("a listed port is reached where its server took localhost for ::1", async ({ bench }) => {
    const port = await startEcho("::1");
    const project = { network: { allow: [`localhost:${port}`] }, checks: [echoAt("localhost", port)] };
    await bench.start({ sandbox: true, project });

    expect((await bench.run("checks")).log).toMatch(/^localhost 1000000$/m);
  });

  test("a listed port below 1024 fails the run with the remedy", async ({ bench }) => {
    await bench.start({ sandbox: true, script: give(PLAN), project: { network: { allow: ["127.0.0.1:80"] } } });

    expect((await bench.run("plan")).outcome.failure.excerpt).toContain("cannot have a port below 1024");
  });
});

test("without the sandbox too, the key is nowhere on the VM, and waiting for Forgehand is not idling", async ({
  bench,
}) => {
  const provider = await startProvider();
  const script = `echo begun; await_file go; ${ASK_MODEL}; grep -rl "$(cat ${bench.folder}/key)" ../.. || echo nowhere; ${give(PLAN)}`;
  writeFileSync(join(bench.folder, "key"), MODEL_KEY);
  const project = { env: { ...provider.env, COPY: MODEL_KEY }, limits: { run: "3h", idle: "1h" } };
  await bench.start({ script, project });
  const run = await bench.admit("plan");
  await run.logs("begun");

  await bench.shutDown();
  bench.touch("go");
  await until(() => existsSync(join(run.folder, "box/out/waits")));
  await run.age(2 * HOUR_MS);
  await bench.start();

  expect((await run.ended()).outcome).toMatchObject({ result: PLAN });
  expect(await run.log()).toContain("model 418\nnowhere\n");
  expect(provider.logins).toEqual([`Bearer ${MODEL_KEY}`]);
});

test("an agent that is not sealed reaches its model past the project's own proxy", async ({ bench }) => {
  const [provider, proxy] = [await startProvider(), await startProvider()];
  const project = { env: { http_proxy: proxy.url, NO_PROXY: "near.test" } };
  const script = `${ASK_MODEL}; echo "$http_proxy $no_proxy"; ${give(PLAN)}`;
  await bench.start({ script, project, agent: { env: provider.env } });

  const { log } = await bench.run("plan");

  expect([provider.logins, proxy.logins]).toEqual([[`Bearer ${MODEL_KEY}`], []]);
  expect(log).toContain(`${proxy.url} near.test,127.0.0.1\n`);
});

test("a run that is not sealed uses the VM's proxy, without its login", async ({ bench }) => {
  const [provider, proxy] = [await startProvider(), await startProvider()];
  vi.stubEnv("http_proxy", proxy.url.replace("://", "://me:secret@"));
  onTestFinished(() => vi.unstubAllEnvs());
  const script = `${ASK_MODEL}; echo "proxy $HTTP_PROXY"; ${give(PLAN)}`;
  await bench.start({ script, agent: { env: provider.env } });

  const { log } = await bench.run("plan");

  expect([provider.logins, proxy.logins]).toEqual([[`Bearer ${MODEL_KEY}`], []]);
  expect(log).toContain(`proxy ${proxy.url}\n`);
});

suiteNeeding("sshd")("over SSH", () => {
  test("an sshd that forwards nothing gets the remedy, and a link that drops is made again", { tags: "long" }, async ({
    bench,
  }) => {
    const [sshd, provider] = [await startSshd(), await startProvider()];
    onTestFinished(() => sshd.stop());
    const settings = join(dirname(sshd.home), "config");
    const permissive = readFileSync(settings);
    appendFileSync(settings, "AllowStreamLocalForwarding no\n");
    await bench.db.vm.create({ data: { name: "local", setupWanted: "key-0" } });
    await bench.start({
      vm: { ...sshd.vm, sandbox: false, workDir: `it's a: ${"long".repeat(30)}` },
      agent: { env: provider.env },
      script: `${ASK_MODEL}; await_file go; ${ASK_MODEL}; ${give(PLAN)}`,
    });
    await until(async () => (await bench.db.vm.findFirst()).setupWanted === null);

    const run = await bench.admit("plan");
    expect(await until(async () => (await run.stalls())[0])).toContain("Set AllowStreamLocalForwarding");
    writeFileSync(settings, permissive);
    await run.logs("model 418");
    sshd.drop();
    bench.touch("go");

    expect((await run.ended()).outcome).toMatchObject({ result: PLAN });
    expect(provider.logins).toEqual([`Bearer ${MODEL_KEY}`, `Bearer ${MODEL_KEY}`]);
    await bench.shutDown();
  });
});
