import { expect, test } from "vitest";
import { bundleOf, cleanCommits, importBundle, squashCommits } from "./index.ts";
import { BOT, createRepository, SECRET } from "./testing/index.ts";

function started() {
  const repository = createRepository();
  return { ...repository, base: repository.headAfter("put README.md; save 'Fixes #1'") };
}

test.each([
  ["a closing keyword", "save 'Fixes #1'", "Fixes issue #1"],
  ["a mention", "save 'Ask @lead'", "Ask @\u2060lead"],
  ["a marker", "save '<!-- forgehand:v1 ask/2 -->'", "<\u2060!-- forgehand:v1 ask/2 -->"],
  ["a secret", 'save "Use $SECRET"', "Use [redacted]"],
  ["an encoded secret", 'save "Use $(printf %s $SECRET | base64)"', "Message withheld"],
  ["a secret for an author", "GIT_AUTHOR_NAME=$SECRET save", "Change"],
  ["a secret for a committer", "GIT_COMMITTER_EMAIL=$SECRET save", "Change"],
  ["another encoding", "git -c i18n.commitEncoding=IBM037 commit -q --allow-empty -m Change", "Change"],
])("a commit with %s is rewritten, the same way each time, and those before it are not", async (_, script, message) => {
  const { gitDir, sh, headAfter, base } = started();
  const before = headAfter("put a; save");
  const head = headAfter(`put b; ${script}; put c; save Last`);

  const cleaned = await cleanCommits(gitDir, { head, not: [base] }, [SECRET], BOT);

  expect(cleaned).not.toBe(head);
  expect(sh(`git log -1 --format=%B ${cleaned}^`)).toBe(message);
  expect(sh(`git cat-file commit ${cleaned}^`)).not.toContain(SECRET);
  expect(sh(`git rev-parse ${cleaned}~2; git diff ${head} ${cleaned}`)).toBe(before);
  expect(await cleanCommits(gitDir, { head, not: [base] }, [SECRET], BOT)).toBe(cleaned);
  expect(await cleanCommits(gitDir, { head: cleaned, not: [base] }, [SECRET], BOT)).toBe(cleaned);
});

test("earlier work keeps its ids, and a merge keeps both its parents", async () => {
  const { gitDir, sh, headAfter, base } = started();
  const from = headAfter("put a; save 'Closes #2'");
  const head = headAfter(
    "git checkout -b side; put b; save 'Closes #3'; git checkout main; git merge --no-ff side -m Join",
  );

  const cleaned = await cleanCommits(gitDir, { head, not: [base, from] }, [], BOT);

  expect(sh(`git rev-parse ${cleaned}^1; git log -1 --format=%s ${cleaned}^2`)).toBe(`${from}\nCloses issue #3`);
});

test("a squash is one clean commit, whose bundle holds nothing of the commits before it", async () => {
  const { gitDir, sh, headAfter, base } = started();
  const head = headAfter("put key $SECRET; put a; save 'Add a, fixes #1'; rm key; save 'Drop the key'");
  const title = "Greet @lead";

  const squashed = await squashCommits(gitDir, { head, onto: base, title }, [SECRET], BOT);

  expect(sh(`git rev-parse ${squashed}^@; git diff ${head} ${squashed}`)).toBe(base);
  expect(sh(`git log -1 --format=%B ${squashed}`)).toBe("Greet @\u2060lead\n\n* Add a, fixes issue #1\n* Drop the key");
  expect(await squashCommits(gitDir, { head: squashed, onto: base, title }, [SECRET], BOT)).toBe(squashed);

  const other = createRepository();
  await importBundle(other.gitDir, await bundleOf(gitDir, { head: base, not: [] }), { base, head: base });
  await importBundle(other.gitDir, await bundleOf(gitDir, { head: squashed, not: [base] }), { base, head: squashed });
  expect(other.sh("git cat-file --batch-all-objects --batch")).not.toContain(SECRET);
});
