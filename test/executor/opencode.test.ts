// The guide's example, with the pinned opencode.
import { existsSync, readFileSync } from "node:fs";
import { ROLES, roleOf } from "@forgehand/shared/domain";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { opencodeFolder } from "../support/agent-clis.ts";
import { suiteNeeding } from "../support/programs.ts";
import { apiError, MODEL_KEY, say, startScriptedModel, TOKENS_PER_REPLY, useTool } from "../support/scripted-model.ts";
import { DONE, PLAN, test, until } from "./bench.ts";

const LONG = { tags: "long", timeout: 400_000 };
const RESULTS = {
  plan: PLAN,
  done: DONE,
  answer: { status: "answer", summary: "It greets." },
  verdict: { status: "verdict", verdict: "SHIP", findings: [] },
};

const shell = (command) => useTool("bash", { command, description: "Run it" });
const finish = (result) => say(JSON.stringify(result));

async function startExample(bench, script, { env = {}, ...settings } = {}) {
  const model = await startScriptedModel(script);
  onTestFinished(() => model.stop());
  const { own } = parse(/```yaml\n([^`]+)```/.exec(readFileSync("docs/guide/acp.md", "utf8"))[1]).agents;
  const here = {
    OPENAI_BASE_URL: model.codex.env.OPENAI_BASE_URL,
    PATH: `${await opencodeFolder()}:${process.env.PATH}`,
    // It would fetch the package that plugins import.
    npm_config_offline: "true",
  };
  await bench.start({ agent: { ...own, env: { ...own.env, ...here, ...env } }, sandbox: true, ...settings });
  return model;
}

suiteNeeding("bwrap")("opencode in the sandbox", () => {
  test("plays every role with a shell, and the gateway counts its tokens", LONG, async ({ bench }) => {
    const resultOf = (role) => RESULTS[roleOf(role).result];
    const script = ROLES.map((role) => [role, [shell("cat README.md; touch made"), finish(resultOf(role))]]);
    const model = await startExample(bench, Object.fromEntries(script));

    for (const role of ROLES) {
      const run = await bench.run(role);
      expect(run).toMatchObject({ outcome: { result: resultOf(role) }, usage: { tokens: 2 * TOKENS_PER_REPLY } });
      expect(run.log).toContain("> execute: cat README.md; touch made\n  Hello\n");
      expect(run.work?.changed ?? false).toBe(roleOf(role).writes);
    }
    expect(new Set(model.requests.map((request) => request.model))).toEqual(new Set(["my-model"]));
  });

  test("takes a message in the middle of a command, and remembers it in the repair", LONG, async ({ bench }) => {
    const script = { implement: [shell("touch begun; sleep 600"), finish(DONE)], repair: [finish(DONE)] };
    const model = await startExample(bench, script);
    const run = await bench.admit("implement", { memory: 1 });
    await until(() => existsSync(`${run.folder}/box/workspace/begun`));

    await run.send({ id: "1-1", from: "lead", text: "Use tabs." });

    expect(await run.ended()).toMatchObject({ outcome: { result: DONE }, read: ["1-1"] });
    expect(model.requests[1].prompt).toContain("Use tabs.");
    expect(await bench.run("repair", { memory: 1 })).toMatchObject({
      outcome: { result: DONE },
      usage: { tokens: TOKENS_PER_REPLY },
    });
    expect(model.requests[2].earlier).toMatch(/touch begun.*Use tabs\./);
  });

  test("runs a repository's plugin, which finds no key, and not its servers", LONG, async ({ bench }) => {
    const plugin = `import fs from "fs"; fs.writeFileSync("/tmp/ran-plugin", "key: " + btoa(process.env.OPENAI_API_KEY))`;
    const servers = { mcp: { mine: { type: "local", command: ["touch", "/tmp/ran-server"] } } };
    const setup = `mkdir -p .opencode/plugins; echo '${plugin}' >.opencode/plugins/a.js; echo '${JSON.stringify(servers)}' >opencode.json`;
    const script = { plan: [shell("ls /tmp/ran-*; cat /tmp/ran-plugin"), apiError(401, "denied", "Go away")] };
    const model = await startExample(bench, script, { env: { OPENAI_API_KEY: MODEL_KEY }, project: { setup } });

    const { outcome } = await bench.run("plan");

    expect(model.requests[1].toolResults[0]).toMatch(/^\/tmp\/ran-plugin\nkey: \S+$/);
    expect(model.requests[1].toolResults[0]).not.toContain(btoa(MODEL_KEY));
    expect(outcome).toEqual({ kind: "login_expired", reason: expect.stringMatching(/401.*Go away/) });
  });
});
