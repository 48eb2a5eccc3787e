import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import {
  codexFinish,
  codexShell,
  finish,
  shell,
  startScriptedModel,
  TOKENS_PER_REPLY,
} from "../support/scripted-model.ts";
import { startSshd } from "../support/sshd.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const OUTAGE_MS = Number(process.env.TEST_OUTAGE_SECONDS ?? 1) * 1_000;
const PLAN = { status: "plan", summary: "Greet.", milestones: [{ title: "Say hello", description: "Add it." }] };
const CLIS = {
  "Claude Code": { entry: "agent", address: "ANTHROPIC_BASE_URL", shell, finish },
  Codex: { entry: "codex", address: "OPENAI_BASE_URL", shell: codexShell, finish: codexFinish },
};

/** Stands before the model, and gives only the first event of its third answer. */
async function startStallingFront(modelUrl) {
  const front = { requests: 0, isStalled: false };
  const server = createServer((request, response) => {
    const stalls = ++front.requests === 3;
    const { method, headers } = request;
    const hangUp = () => response.destroy();
    const onward = send(new URL(request.url, modelUrl), { method, headers }, (answer) => {
      response.writeHead(answer.statusCode, { "content-type": answer.headers["content-type"] });
      if (!stalls) return void answer.pipe(response);
      void text(answer).then(
        (all) => response.write(`${all.split("\n\n")[0]}\n\n`, () => (front.isStalled = true)),
        hangUp,
      );
    });
    request.pipe(onward).on("error", hangUp);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(front, { url: `http://127.0.0.1:${server.address().port}${new URL(modelUrl).pathname}` });
}

/** `folder` is Forgehand's on the VM. `whileDown` may look at what the killed process has left. */
async function outlivesForgehand(world, cli, folder, whileDown = async () => {}) {
  const model = await startScriptedModel({
    plan: [cli.finish(PLAN)],
    implement: [cli.shell("echo hello >> hello.txt"), cli.finish({ status: "done", summary: "Added it." })],
  });
  onTestFinished(() => model.stop());
  const agent = model[cli.entry];
  const front = await startStallingFront(agent.env[cli.address]);
  world.config.agents.script = { ...agent, env: { ...agent.env, [cli.address]: front.url.replace(/\/$/, "") } };
  world.config.projects.demo.limits = { idle: "45s" };
  const first = await world.up();
  const issue = await world.approvedIssue();
  await until("the answer to begin", () => front.isStalled);
  // With no limit on spend, a request does not wait for its charge to be stored.
  await until("its charge", async () => (await world.sql('SELECT 1 FROM "Charge"')).length >= 3);

  await first.crash();
  const runs = join(folder, "runs", "local");
  await until("the agent to ask again", () =>
    readdirSync(runs).some((id) => existsSync(join(runs, id, "box/out/waits"))),
  );
  await whileDown();
  await sleep(OUTAGE_MS);
  await world.up();

  const { spent } = await issue.waitsFor("merge");
  expect(await world.file("hello.txt", "forgehand/issue-1/m1-1")).toBe("hello\n");
  expect(front.requests).toBe(4);
  const charges = await world.sql(
    'SELECT tokens, "openUntil" IS NOT NULL AS "isCut" FROM "Charge" ORDER BY "createdAt"',
  );
  const [whole, cut] = [
    { tokens: TOKENS_PER_REPLY, isCut: false },
    { tokens: expect.any(Number), isCut: true },
  ];
  expect(charges).toEqual([whole, whole, cut, whole]);
  expect(spent).toMatchObject({ runs: 2, tokens: 3 * TOKENS_PER_REPLY + charges[2].tokens });
}

suiteNeeding("bwrap")("Forgehand is killed in the middle of a model's answer", () => {
  test.for(Object.keys(CLIS))("%s finishes, and is counted once", { tags: "long" }, async (name, { world }) => {
    world.config.dataDir = "data";
    world.config.vms.local.sandbox = true;
    await outlivesForgehand(world, CLIS[name], join(world.folder, "data"));
  });

  suiteNeeding("sshd")("over SSH", () => {
    // Only the bridge meets the lost link, and it is the same for every CLI.
    test("Codex finishes, and is counted once", { tags: "long" }, async ({ world }) => {
      const sshd = await startSshd();
      onTestFinished(() => sshd.stop());
      world.config.vms.local = { ...sshd.vm, sandbox: true };
      await outlivesForgehand(world, CLIS.Codex, sshd.workDir, () =>
        until(
          "the link to end",
          () =>
            !readdirSync(join(sshd.workDir, "links"), { recursive: true, withFileTypes: true }).some((entry) =>
              entry.isSocket(),
            ),
        ),
      );
    });
  });
});
