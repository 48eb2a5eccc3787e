import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { runForgehand, startForgehand } from "../support/forgehand-process.ts";
import { apiOf, issueOn } from "../support/issue.ts";
import { createDatabase } from "../support/postgres.ts";
import { suiteNeeding } from "../support/programs.ts";
import { finish, shell, startScriptedModel } from "../support/scripted-model.ts";
import { freePort, until } from "../support/until.ts";
import { byCheck, newFolder, newRepository } from "./support.ts";
import { startTlsProxy } from "./tls-proxy.ts";

/** Other tests' deliveries wait in the same line. */
const PATIENT = ["--webhook-wait", "60"];

suiteNeeding("bwrap")("a newcomer", () => {
  suiteNeeding("openssl")("whose Gitea has a private CA and a sub-path", () => {
    test("goes from init through doctor and up to a first pull request", { tags: "long" }, async () => {
      const { bot, operator } = inject("accounts");
      const cwd = newFolder();
      const proxy = await startTlsProxy(newFolder(), inject("gitea").url, "/tools/git");
      const repo = await newRepository({ private: true, files: { "README.md": "# Hello\n" } });
      const model = await startScriptedModel({
        plan: [
          finish({ status: "plan", summary: "Greet.", milestones: [{ title: "Say hello", description: "Add it." }] }),
        ],
        implement: [shell("echo hello > hello.txt"), finish({ status: "done", summary: "Added hello.txt." })],
      });
      onTestFinished(() => model.stop());
      const port = await freePort();

      const flags = [
        ["init", "--url", proxy.url, "--repo", repo, "--operator", "operator", "--check", "grep hello hello.txt"],
        ["--agent", "claude", "--agent-command", model.agent.command[0], "--webhook", `http://127.0.0.1:${port}`],
      ].flat();
      const secrets = { ...model.agent.env, FORGE_TOKEN: bot.token, FORGE_ADMIN_TOKEN: operator.token };
      expect(await runForgehand(flags, { cwd })).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("FORGE_TOKEN"),
      });
      expect(await runForgehand(flags, { cwd, env: secrets })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("--ca-file"),
      });
      expect(await runForgehand([...flags, "--ca-file", proxy.caFile], { cwd, env: secrets })).toMatchObject({
        code: 0,
        stderr: "",
      });
      const written = readFileSync(join(cwd, "forgehand.yaml"), "utf8");
      expect(existsSync(/^# yaml-language-server: \$schema=(.*)/.exec(written)[1])).toBe(true);
      expect(readFileSync(join(cwd, ".env"), "utf8")).not.toContain(operator.token);

      const before = await runForgehand(["doctor", ...PATIENT], { cwd });
      expect(before).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(
          /delivery arrived, c.*model answered.*fails on main itself.*Set up, with 2 warnings, but a check fails/s,
        ),
      });

      const database = await createDatabase(inject("postgresUrl"));
      onTestFinished(database.drop);
      const env = { DATABASE_URL: database.url };
      const forgehand = await startForgehand(["up"], { cwd, env, port });
      onTestFinished(() => forgehand.crash());
      const withoutRedis = { ...env, REDIS_URL: `redis://127.0.0.1:${await freePort()}` };
      const during = await runForgehand(["doctor", "--json", "--skip-login", ...PATIENT], { cwd, env: withoutRedis });
      expect(during.code).toBe(1);
      expect(byCheck(JSON.parse(during.stdout).findings)).toMatchObject({
        port: expect.stringMatching(/^ok: Forgehand is running/),
        webhook: expect.stringMatching(/^ok: A test delivery arrived/),
        redis: expect.stringMatching(/^fail/),
        run: expect.stringMatching(/^warn: The check "grep hello hello.txt" fails on main/),
      });

      const { number } = await apiOf("operator").post(`/repos/${repo}/issues`, {
        title: "Greet",
        assignees: [bot.login],
      });
      const issue = issueOn({ repository: { fullName: repo } }, number);
      await issue.hears("(rev-1)");
      await issue.say("approve");
      const pull = await until("a pull request", async () => (await issue.pullRequests())[0]);
      expect(
        await apiOf("operator").get(`/repos/${repo}/raw/hello.txt?ref=${(await issue.pull(pull.number)).head.sha}`),
      ).toBe("hello\n");
      expect(proxy.paths).toEqual(
        expect.arrayContaining([`/tools/git/${repo}.git/git-receive-pack`, `/tools/git/api/v1/repos/${repo}/pulls`]),
      );
    });
  });
});
