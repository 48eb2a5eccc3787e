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
import { test } from "../support/world.ts";

suiteNeeding("bwrap")("in the sandbox", () => {
  test.for([
    ["Claude Code", "agent", shell, finish],
    ["Codex", "codex", codexShell, codexFinish],
  ])(
    "the real %s takes an issue to a pull request, and spends what the model counted",
    { tags: "long" },
    async ([, entry, run, end], { world }) => {
      const milestones = [{ title: "Say hello", description: "Add hello.txt." }];
      const reproduction = { command: "cat hello.txt", output: "cat: hello.txt: No such file or directory" };
      const model = await startScriptedModel({
        plan: [
          run(`touch scratch.txt; ${reproduction.command}`),
          end({ status: "plan", summary: "The project needs a greeting.", reproduction, milestones }),
        ],
        implement: [
          run("test ! -e scratch.txt && echo hello > hello.txt && git add -A && git commit -m 'Say hello'"),
          end({ status: "done", summary: "Added hello.txt." }),
        ],
      });
      onTestFinished(() => model.stop());
      // A reply of 1,000 tokens in and 100 out then costs a dollar.
      world.config.agents.script = { ...model[entry], prices: { input: 500, output: 5_000 } };
      world.config.vms.local = { kind: "local" };
      world.config.projects.demo.checks = ["grep hello hello.txt"];
      await world.up();

      const issue = await world.assignedIssue();
      const { comment } = await issue.waitsFor("approval");
      expect(comment.body).toContain("The project needs a greeting.");
      expect(model.requests[1].toolResults[0]).toContain(reproduction.output);
      expect(comment.body).toContain(
        `\ncat hello.txt\n\`\`\`\n\nThat printed:\n\n\`\`\`text\n${reproduction.output}\n`,
      );
      await issue.say("approve");
      const { pr } = await issue.waitsFor("merge");
      expect((await issue.pull(pr.number)).body).toContain("Added hello.txt.");
      await world.settled();

      expect(await world.file("hello.txt", "forgehand/issue-1/m1-1")).toBe("hello\n");
      expect(model.requests.find(({ role }) => role === "implement").prompt).toContain("Add hello.txt.");
      expect(model.requests.find(({ role }) => role === "implement").prompt).toContain(reproduction.output);
      expect(model.requests).toHaveLength(4);
      expect((await issue.item()).spent).toEqual({ runs: 2, tokens: 4 * TOKENS_PER_REPLY, usd: 4 });
      expect((await issue.botComments()).filter(({ body }) => body.includes("allow host"))).toEqual([]);
    },
  );
});
