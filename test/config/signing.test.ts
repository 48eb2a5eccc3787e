import { expect, test } from "vitest";
import { readSigningKey } from "../../packages/config/src/signing-key.ts";
import { writeMerge } from "../../packages/git/src/commits.ts";
import { gitConfigOf, identityOf } from "../../packages/git/src/committer.ts";
import { takeBranch } from "../../packages/git/src/rebuild.ts";
import { cleanCommits, squashCommits } from "../../packages/git/src/rewrite.ts";
import { createRepository } from "../../packages/git/src/testing/index.ts";

const SIGNED = "G Bot <bot@example.org> Bot <bot@example.org>";

function signing(kind = "ed25519", format = "sha1") {
  const repository = createRepository();
  const { sh } = repository;
  const key = readSigningKey(
    sh(`rm -rf .git; git init -q -b main --template= --object-format=${format}
      ssh-keygen -q -t ${kind} -N '' -f .git/key; echo "bot@example.org $(cat .git/key.pub)" >.git/signers
      git config gpg.ssh.allowedSignersFile .git/signers; cat .git/key`),
  );
  return {
    ...repository,
    base: repository.headAfter("put README.md; save"),
    bot: { name: "Bot", email: "bot@example.org", key },
    show: (range) => sh(`git log --format='%G? %an <%ae> %cn <%ce>' ${range}`).split("\n"),
  };
}

test.each([
  ["ed25519", "sha1"],
  ["ed25519", "sha256"],
  ["rsa -b 2048", "sha1"],
])(
  "git verifies what a key of type %s signs in a %s repository, and a retry gives the same head",
  async (kind, format) => {
    const { gitDir, headAfter, base, bot, show } = signing(kind, format);
    const head = headAfter("put a; save 'Grüße'; put b; GIT_AUTHOR_NAME=Lead save");

    const signed = await cleanCommits(gitDir, { head, not: [base] }, [], bot);

    expect(show(`${base}..${signed}`)).toEqual([SIGNED, SIGNED]);
    expect(await cleanCommits(gitDir, { head, not: [base] }, [], bot)).toBe(signed);
    expect(await cleanCommits(gitDir, { head: signed, not: [base] }, [], bot)).toBe(signed);
  },
);

test("a commit from the forge keeps its id when an agent merges it", async () => {
  const { gitDir, sh, headAfter, base, bot, show } = signing();
  const theirs = headAfter("put theirs; save 'Fixes #1'; git update-ref refs/fetched/x HEAD");
  const head = headAfter(`git checkout --detach ${base}; put a; save; git merge ${theirs} -m Join`);

  const signed = await cleanCommits(gitDir, { head, not: [base] }, [], bot);

  expect(sh(`git rev-parse ${signed}^2`)).toBe(theirs);
  expect(show(`${theirs}..${signed}`)).toEqual([SIGNED, SIGNED]);
});

test("squashes, rebuilt work and merges are signed, and a merge takes its time from its parents", async () => {
  const { gitDir, sh, headAfter, base, bot, show } = signing();
  const made = headAfter("put a; GIT_COMMITTER_DATE='@1000000000 +0000' save");
  const tip = headAfter(`git checkout --detach ${base}; put b; GIT_COMMITTER_DATE='@1000000500 +0000' save`);

  const head = await squashCommits(gitDir, { head: made, onto: base, title: "A" }, [], bot);
  const { work } = await takeBranch(gitDir, { base, head, changed: true }, { tip, baseTip: base }, bot);
  const fields = { tree: sh(`git rev-parse ${work.head}^{tree}`), parents: [head, tip], message: "Merge\n" };
  const merge = await writeMerge(gitDir, fields, bot);

  expect(show(`--no-walk ${head} ${work.head} ${merge}`)).toEqual([SIGNED, SIGNED, SIGNED]);
  expect(sh(`git rev-parse ${work.head}^; git log -1 --format=%ct ${merge}`)).toBe(`${tip}\n1000000500`);
});

test("an account's name stays text in a commit and in git's settings", async () => {
  const account = async () => ({ name: 'The "bot" \\ <x>\n[core]', email: "account@example.org" });
  const identity = await identityOf({ name: null, email: "set@example.org" }, account);
  const read = createRepository().sh("git config -f - --list", Buffer.from(gitConfigOf(identity)));
  expect(read).toBe('user.name=The "bot" \\ x[core]\nuser.email=set@example.org');
});
