import { expect, inject, test } from "vitest";
import { judgeCommits, judgeMerging } from "../../apps/cli/src/doctor/merging.ts";
import { giteaApiByPassword } from "../../apps/demo/src/gitea/api.ts";
import { openForgeSetup } from "../../packages/forges/src/index.ts";
import { githubScene } from "../support/github.ts";
import { apiOf } from "../support/issue.ts";
import { newSshKey } from "../support/signing.ts";
import { configWith, lineOf, newRepository, unique } from "./support.ts";

async function judge(fullName, commits, forges) {
  const config = await configWith({ project: { repo: fullName, commits }, ...(forges && { forges }) });
  const forge = await openForgeSetup(config.forges.get("main"), null);
  const [target, project] = [{ fullName, base: "main" }, config.projects.get("demo")];
  return {
    commits: lineOf(await judgeCommits(forge, target, project)),
    merging: lineOf(await judgeMerging(forge, "forgehand", target, project)),
  };
}

test("doctor says what Gitea's protection asks of a pull request, and what the bot may not see of it", async () => {
  const [repo, owner, key] = [await newRepository(), apiOf("operator"), newSshKey()];
  expect(await judge(repo)).toEqual({
    commits: expect.stringMatching(/^ok: Commits are by forgehand <forgehand@.*unsigned/),
    merging: "ok: No rule of main keeps a pull request from merging.",
  });

  const rule = { require_signed_commits: true, enable_status_check: true, status_check_contexts: ["ci/test"] };
  await owner.post(`/repos/${repo}/branch_protections`, { rule_name: "main", required_approvals: 2, ...rule });
  expect((await judge(repo)).merging).toMatch(
    /^warn: .*2 approvals, the status ci\/test\. Only 1 .*If they require signed/,
  );
  await owner.patch(`/repos/${repo}/branch_protections/main`, { required_approvals: 1 });
  await owner.put(`/repos/${repo}/collaborators/forgehand`, { permission: "admin" });
  expect((await judge(repo)).merging).toMatch(
    /^warn: .*signed commits\. The bot's commits are unsigned.*signingKeyFile/,
  );

  const signing = { signingKeyFile: key.path };
  expect(await judge(repo, signing)).toEqual({
    commits: expect.stringMatching(/^warn: .*does not have the key.*user\/settings\/keys/),
    merging: "ok: A merge into main needs 1 approval, the status ci/test, signed commits.",
  });
  const { login, password } = inject("accounts").bot;
  await giteaApiByPassword(inject("gitea").url, login, password).post("/user/keys", {
    title: unique("key"),
    key: key.publicKey,
  });
  await owner.post(`/repos/${repo}/branch_protections`, { rule_name: "**" });
  expect(await judge(repo, signing)).toEqual({
    commits: expect.stringMatching(/^ok: .*signed with a key of the bot's account/),
    merging: expect.stringMatching(/^warn: .*The rule \*\* forbids pushes to the bot's branches/),
  });
});

test.each([false, true])(
  "doctor reads GitHub's rulesets, and the bot has its no-reply address (App: %s)",
  { tags: "long" },
  async (app) => {
    const { repository, settings, ask } = await githubScene({ app });
    const judged = (commits) => judge(repository.fullName, commits, { main: settings });
    expect(await judged()).toEqual({
      commits: expect.stringMatching(/^ok: Commits are by (forgehand(?:\[bot\])?) <\d+\+\1@users\.noreply\./),
      merging: "ok: No rule of main keeps a pull request from merging.",
    });

    const checks = { required_status_checks: [{ context: "build" }], strict_required_status_checks_policy: true };
    const addRuleset = (include, ...rules) =>
      ask("POST", "/rulesets", {
        name: include,
        enforcement: "active",
        conditions: { ref_name: { include: [include] } },
        rules,
      });
    await addRuleset(
      "refs/heads/main",
      { type: "required_signatures" },
      { type: "required_status_checks", parameters: checks },
    );
    expect((await judged()).merging).toMatch(/^warn: .*status build, signed commits, a branch that .*are unsigned/);
    await addRuleset("~ALL", { type: "creation" });
    expect(await judged({ signingKeyFile: newSshKey().path })).toEqual({
      commits: expect.stringMatching(app ? /^warn: .*An App cannot/ : /^warn: .*Signing Key/),
      merging: expect.stringMatching(/^warn: .*creation rule covers the bot's branches/),
    });
  },
);
