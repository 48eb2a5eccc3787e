import { execFileSync } from "node:child_process";
import { expect, inject } from "vitest";
import { apiOf } from "../support/issue.ts";
import { done, pullOn } from "../support/pull.ts";
import { signIn } from "../support/seeded-pull.ts";
import { newSshKey } from "../support/signing.ts";
import { giteaApiByPassword } from "../../apps/demo/src/gitea/api.ts";
import { test } from "../support/world.ts";

/** Gitea trusts a key once its owner has signed a token with it, which only its pages can take. */
async function addVerifiedKey(role, { path, publicKey }) {
  const { login, password } = inject("accounts")[role];
  const api = giteaApiByPassword(inject("gitea").url, login, password);
  const { fingerprint } = await api.post("/user/keys", { title: path.slice(-20), key: publicKey });
  const visit = await signIn(role);
  const page = await visit(`/user/settings/keys?verify_ssh=${encodeURIComponent(fingerprint)}`);
  const [, token] = /echo -n (?:'|&#39;)([0-9a-f]{64})/.exec(page);
  const signature = execFileSync("ssh-keygen", ["-q", "-Y", "sign", "-n", "gitea", "-f", path], { input: token });
  await visit("/user/settings/keys", { type: "verify_ssh", title: "none", content: publicKey, fingerprint, signature });
}

async function commitsOf(world, pull) {
  const all = await apiOf("operator").get(`/repos/${world.repository.fullName}/commits?sha=${await pull.head()}`);
  return all.slice(0, -1).map(({ sha, author, committer, commit }) => ({
    sha,
    by: [author?.login, committer?.login],
    verified: commit.verification.verified,
  }));
}

test("a branch that requires signatures refuses the bot's unsigned work, and takes its signed work", {
  tags: "long",
}, async ({ world }) => {
  const { fullName } = await world.createRepository();
  await apiOf("operator").post(`/repos/${fullName}/branch_protections`, {
    rule_name: "main",
    require_signed_commits: true,
  });
  const commitAsAnother = "touch own; git add own; git -c user.name=Lead -c user.email=lead@example.org commit -m Own";
  world.agent.script({ implement: [{}, { shell: commitAsAnother, write: { "more.txt": "More.\n" } }] });
  const forgehand = await world.up();
  const unsigned = await world.approvedIssue();
  const first = pullOn(world, (await unsigned.waitsFor("merge")).pr.number);
  expect(await commitsOf(world, first)).toMatchObject([{ by: ["forgehand", "forgehand"], verified: false }]);
  await expect(unsigned.mergePull(first.number)).rejects.toThrow(/sign/);
  await forgehand.stop();

  const key = newSshKey();
  await addVerifiedKey("bot", key);
  world.config.projects.demo.commits = { signingKeyFile: key.path };
  await world.up();
  const issue = await world.approvedIssue();
  const pull = pullOn(world, (await issue.waitsFor("merge")).pr.number);
  const signed = { by: ["forgehand", "forgehand"], verified: true };
  expect(await commitsOf(world, pull)).toMatchObject([signed, signed]);
  await issue.merge();
  await issue.isDoneAndClosed();

  world.agent.script({ repair: [{ write: { "fix.txt": "Fixed.\n" }, result: done("Mended it.") }] });
  const [{ sha: earlier }] = await commitsOf(world, first);
  const theirs = await first.commit("theirs.txt", "A person's.\n");
  await first.review("REQUEST_CHANGES", "Mend it.");
  await unsigned.hears("Mended it.", first.number);
  expect(await commitsOf(world, first)).toMatchObject([signed, { sha: theirs }, { sha: earlier }]);
});
