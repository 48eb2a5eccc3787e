// What is GitHub's own. All that it shares with other forges is in the contract suite.
import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { apiUrls } from "../../../packages/forges/src/github/settings.ts";
import { EVENTS, githubWebhookReader } from "../../../packages/forges/src/github/webhook.ts";
import { githubScene } from "../../support/github.ts";
import { webhookExamples } from "./spec.ts";

const tipOf = async (ask) => (await ask("GET", "/git/ref/heads/main")).object.sha;

test("GitHub's own hosts have their API on another, and any other server under its own address", () => {
  expect(apiUrls("https://octo.ghe.com")).toEqual({
    rest: "https://api.octo.ghe.com",
    graphQl: "https://api.octo.ghe.com/graphql",
  });
  expect(apiUrls("https://github.com")).toEqual({
    rest: "https://api.github.com",
    graphQl: "https://api.github.com/graphql",
  });
  expect(apiUrls("https://git.example.org/hub")).toEqual({
    rest: "https://git.example.org/hub/api/v3",
    graphQl: "https://git.example.org/hub/api/graphql",
  });
});

test("what has not changed is answered with 304, and a page that has gained a next one is followed", {
  tags: "long",
}, async () => {
  const { github, ask, adapter } = await githubScene({ maxPerPage: 2 });
  const { remote } = adapter();
  const { number } = await ask("POST", "/issues", { title: "Talk" });
  const bodies = async () => (await remote.findComments(number)).map(({ body }) => body);
  for (const body of ["one", "two"]) await remote.createComment(number, body);
  await bodies();
  await bodies();

  const from = github.requests.length;
  expect(await bodies()).toEqual(["one", "two"]);
  expect(new Set(github.requests.slice(from).map(({ status }) => status))).toEqual(new Set([304]));
  await remote.createComment(number, "three");
  expect(await bodies()).toEqual(["one", "two", "three"]);
});

test.each([
  ["the primary limit", (github) => github.exhaustRateLimit("forgehand", { seconds: 600 }), 590_000, 602_000],
  ["a secondary limit", (github) => github.secondaryRateLimit("forgehand", { retryAfter: 30 }), 29_000, 30_000],
  ["one that names no time", (github) => github.secondaryRateLimit("forgehand", { status: 403 }), 60_000, 60_000],
  ["one with status 429", (github) => github.secondaryRateLimit("forgehand", { status: 429 }), 60_000, 60_000],
  ["one with status 422", (github) => github.secondaryRateLimit("forgehand", { status: 422 }), 60_000, 60_000],
])("%s starts the shared pause, and leaves a write in no doubt", async (_, limit, leastMs, mostMs) => {
  const { github, ask, adapter } = await githubScene();
  const { remote, pauses } = adapter();
  const { number } = await ask("POST", "/issues", { title: "Talk" });
  limit(github);
  await expect(remote.createComment(number, "Hello")).rejects.toMatchObject({ code: "forge_unavailable" });
  expect(pauses[0].retryAfterMs).toBeGreaterThanOrEqual(leastMs);
  expect(pauses[0].retryAfterMs).toBeLessThanOrEqual(mostMs);
});

test("a refusal for want of a right is no rate limit", async () => {
  const { adapter } = await githubScene({ token: { fineGrained: true, permissions: { issues: "read" } } });
  const { remote, pauses } = adapter();
  const refusal = { code: "forge_refused", status: 403, remedy: expect.stringContaining("write access") };
  await expect(remote.createIssue("Talk", "")).rejects.toMatchObject(refusal);
  expect(pauses).toEqual([]);
});

test("an App keeps its token until that is refused, and then takes a new one", async () => {
  const { github, adapter } = await githubScene({ app: true });
  const { remote, pauses } = adapter();
  const tokensMade = () => github.requests.filter(({ path }) => path.endsWith("/access_tokens")).length;
  const { number, labels } = await remote.createIssue("Talk", "");
  await remote.createComment(number, "one");
  expect([labels, tokensMade()]).toEqual([["forgehand"], 1]);

  github.expireInstallationTokens();
  await remote.createComment(number, "two");
  expect(await remote.findComments(number)).toHaveLength(2);
  expect([tokensMade(), pauses]).toEqual([2, []]);
});

test("an App's new token is given time to become known", async () => {
  const { github, adapter } = await githubScene({ app: true });
  const { remote, pauses } = adapter();
  github.delayInstallationTokens(1);
  expect(await remote.listChanges(null)).toEqual([]);
  expect(pauses).toEqual([]);
});

test("a revoked token is urgent trouble, though one refusal may pass", async () => {
  const { github, bot, adapter } = await githubScene();
  const { remote, pauses } = adapter();
  github.revokeToken(bot.token);
  await expect(remote.findIssue(1)).rejects.toThrow(/refuses the token/);
  expect(pauses).toMatchObject([{ urgent: true, mayPass: true }]);
});

test("a deleted or transferred issue is absent, and one in a repository that took the name is not ours", async () => {
  const { github, repository, ask, adapter } = await githubScene();
  const { forge, address, remote } = adapter();
  for (const title of ["Deleted", "Transferred", "Kept"]) await ask("POST", "/issues", { title });
  github.deleteIssue(repository, 1);
  github.transferIssue(repository, 2, github.createRepository("team", "other", { collaborators: ["forgehand"] }));
  for (const number of [1, 2])
    expect([await remote.findIssue(number), await remote.findTimeline(number)]).toEqual([null, null]);

  await ask("PATCH", "", { name: "old-shop" });
  github.createRepository("team", "shop", { collaborators: ["forgehand", "operator"] });
  await ask("POST", "/issues", { title: "Another's" });
  await expect(remote.findIssue(1)).rejects.toMatchObject({ code: "forge_moved" });
  expect(await forge.findRepositoryById(address)).toMatchObject({ fullName: "team/old-shop" });
});

test("open issues that block one are listed", async () => {
  const { ask, adapter } = await githubScene();
  const { remote } = adapter();
  const issues = [];
  for (const title of ["Blocked", "Open", "Closed"]) issues.push(await ask("POST", "/issues", { title }));
  expect((await remote.findIssue(1)).hasDependencies).toBe(false);
  for (const { id } of issues.slice(1)) await ask("POST", "/issues/1/dependencies/blocked_by", { issue_id: id });
  await ask("PATCH", "/issues/3", { state: "closed" });
  expect((await remote.findIssue(1)).hasDependencies).toBe(true);
  expect(await remote.listOpenBlockers(1)).toMatchObject([{ ref: "#2", number: 2, sameRepository: true }]);
});

test.each([
  ["a classic token", {}],
  ["a fine-grained token, which cannot read check runs", { token: { fineGrained: true } }],
  ["an App", { app: true }],
])("a job is followed to its end and gives the end of its log, to %s", async (_, login) => {
  const { github, repository, ask, adapter } = await githubScene(login);
  const { remote } = adapter();
  const sha = await tipOf(ask);
  const log = `${"compiling\n".repeat(200)}expected 1, got 2\n`;
  const job = github.addJob(repository, { sha, name: "unit", status: "in_progress", log });
  const [running] = await remote.listStatuses(sha);
  job.finish();
  const [failed] = await remote.listStatuses(sha);
  expect([running, failed]).toMatchObject([{ state: "pending" }, { name: "unit", state: "failed", url: job.url }]);
  expect(failed.id).not.toBe(running.id);
  expect(await remote.readLogEnd(sha, failed, 500)).toMatch(/^(compiling\n){48}expected 1, got 2\n$/);
});

test.each([{}, { token: { fineGrained: true } }])(
  "a workflow's newer run replaces its failure, and another's job of the same name does not (%o)",
  async (login) => {
    const { github, repository, ask, adapter } = await githubScene(login);
    const sha = await tipOf(ask);
    const failed = async () =>
      (await adapter().remote.listStatuses(sha)).filter(({ state }) => state === "failed").map(({ url }) => url);
    const { url } = github.addJob(repository, { sha });
    github.addJob(repository, { sha, workflow: "Docs", conclusion: "success" });
    expect(await failed()).toEqual([url]);
    github.addJob(repository, { sha, anew: true, conclusion: "success" });
    expect(await failed()).toEqual([]);
  },
);

test("two workflows' failures of one name are told apart, also after one is run again", async () => {
  const { github, repository, ask, adapter } = await githubScene();
  const sha = await tipOf(ask);
  const urls = async () =>
    Object.fromEntries((await adapter().remote.listStatuses(sha)).map((it) => [it.name, it.url]));
  const [first, second] = ["CI", "Docs"].map((workflow) => github.addJob(repository, { sha, workflow }).url);
  expect(await urls()).toEqual({ test: first, "test (2)": second });
  const again = github.addJob(repository, { sha }).url;
  expect(await urls()).toEqual({ test: again, "test (2)": second });
});

test("a log is waited for while it is being stored, and a huge one still gives its error", async () => {
  const { github, repository, ask, adapter } = await githubScene();
  const { remote } = adapter({ settleMs: 60_000 });
  const sha = await tipOf(ask);
  const log = `${`${"x".repeat(9_999)}\n`.repeat(1_700)}expected 1\n##[error]Exit code 1\n${"cleaning\n".repeat(99)}`;
  github.addJob(repository, { sha, log, logMisses: 2 });
  const [failed] = await remote.listStatuses(sha);
  await expect(remote.readLogEnd(sha, failed, 500)).rejects.toMatchObject({ code: "not_yet" });
  expect(await adapter({ settleMs: 0 }).remote.readLogEnd(sha, failed, 500)).toBeNull();
  expect(await remote.readLogEnd(sha, failed, 500)).toBe("expected 1\n##[error]Exit code 1\n");
});

test("a hidden comment is not edited, one changed in its first second is, and each is asked about once", async () => {
  const { github, repository, ask, adapter } = await githubScene();
  const { remote } = adapter();
  await ask("POST", "/issues", { title: "Talk" });
  github.hideComment(repository, (await ask("POST", "/issues/1/comments", { body: "approve" })).id);
  const { id } = await ask("POST", "/issues/1/comments", { body: "stop" });
  await ask("PATCH", `/issues/comments/${id}`, { body: "approve" }, "writer");

  expect(await remote.findTimeline(1)).toMatchObject([{ edited: false }, { edited: true }]);
  expect(await remote.findComments(1)).toMatchObject([{ edited: false }, { edited: true }]);
  expect(github.requests.filter(({ path }) => path.endsWith("/graphql"))).toHaveLength(1);
});

test("a review and its comments say whether somebody else has edited them", async () => {
  const { ask, adapter } = await githubScene();
  const { remote } = adapter();
  await ask("POST", "/git/refs", { ref: "refs/heads/work", sha: await tipOf(ask) });
  await ask("PUT", "/contents/hello.txt", { branch: "work", message: "Greet", content: btoa("hello\n") });
  const { number } = await remote.createPull({ branch: "work", base: "main", title: "Greet", body: "", draft: false });
  const comments = ["one", "two"].map((body) => ({ path: "hello.txt", line: 1, body }));
  const { id } = await ask("POST", `/pulls/${number}/reviews`, { event: "COMMENT", body: "Summary", comments });
  const notes = () => remote.listReviewComments(number, [String(id)]);
  const [one, two] = await notes();
  expect(await remote.listReviews(number)).toMatchObject([{ editedByOther: false }]);

  await ask("PATCH", `/pulls/comments/${one.id}`, { body: "Reworded" });
  await ask("PATCH", `/pulls/comments/${two.id}`, { body: "Forged" }, "writer");
  await ask("PUT", `/pulls/${number}/reviews/${id}`, { body: "Forged" }, "writer");
  expect(await notes()).toMatchObject([{ editedByOther: false }, { editedByOther: true }]);
  expect(await remote.listReviews(number)).toMatchObject([{ editedByOther: true }]);
});

test.each([false, true])("attachments of a private repository are read within their bound (App: %s)", async (app) => {
  const { github, repository, ask, adapter } = await githubScene({ app });
  const { remote } = adapter();
  const [first, second] = ["one", "two"].map((content) => github.addAttachment(repository, { content }).url);
  await ask("POST", "/issues", { title: "See", body: `<img width="9" alt="Before" src="${first}" />` });
  await ask("POST", "/issues/1/comments", { body: `![After](${second})` });
  const [inIssue] = (await remote.findIssue(1)).files;
  const [inComment] = (await remote.findTimeline(1)).at(-1).files;
  expect([inIssue.name, inComment.name]).toEqual(["Before", "After"]);
  expect([await remote.download(inIssue, 10), await remote.download(inComment, 10)].map(String)).toEqual([
    "one",
    "two",
  ]);
  expect(await remote.download(inIssue, 2)).toBeNull();
});

test("where drafts are not to be had, the pull request opens all the same", async () => {
  const { github, repository, ask, adapter } = await githubScene();
  await ask("POST", "/git/refs", { ref: "refs/heads/work", sha: await tipOf(ask) });
  await ask("PUT", "/contents/hello.txt", { branch: "work", message: "Greet", content: btoa("hello\n") });
  github.switchDraftsOff(repository);
  const { remote } = adapter();
  const wanted = { branch: "work", base: "main", title: "𝔸".repeat(300), body: "", draft: true };
  await expect(remote.createPull({ ...wanted, base: "gone" })).rejects.toMatchObject({ code: "forge_not_found" });
  const { number } = await remote.createPull(wanted);
  expect(await ask("GET", `/pulls/${number}`)).toMatchObject({ draft: false, title: `${"𝔸".repeat(255)}…` });
});

describe("GitHub's example deliveries", () => {
  function deliver(event, body, { secret = "secret", bot, type = "application/json" } = {}) {
    const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    const headers = { "content-type": type, "x-github-event": event, "x-hub-signature-256": signature };
    return githubWebhookReader("secret", () => bot)(headers, Buffer.from(body));
  }

  function subjectIn(event, { issue, pull_request: pull, sha, check_run: run, ref }) {
    if (pull ?? issue) return { number: (pull ?? issue).number, isPull: Boolean(pull ?? issue.pull_request) };
    if (event !== "push") return { commit: sha ?? run.head_sha };
    return ref.startsWith("refs/heads/") ? { branch: ref.slice("refs/heads/".length) } : null;
  }

  test.each(EVENTS)("each of %s says what to look at", async (event) => {
    const examples = await webhookExamples(event);
    expect(examples.length).toBeGreaterThan(0);
    for (const payload of examples) {
      const subject = subjectIn(event, payload);
      const hint = await deliver(event, JSON.stringify(payload));
      expect({ hint }).toMatchObject({ hint: subject && { ...subject, remoteId: String(payload.repository.id) } });
    }
  });

  test("a ping, another event and an echo of the bot's comment are no hints", async () => {
    const [[ping], [star], [comment]] = await Promise.all(["ping", "star", "issue_comment"].map(webhookExamples));
    expect(await deliver("ping", JSON.stringify(ping))).toBeNull();
    expect(await deliver("star", JSON.stringify(star))).toBeNull();
    expect(await deliver("issue_comment", JSON.stringify(comment), { bot: comment.sender.login })).toBeNull();
  });

  test("a form is verified over its bytes, and a wrong secret or a malformed body is refused", async () => {
    const payload = JSON.stringify((await webhookExamples("issues"))[0]);
    const type = "application/x-www-form-urlencoded";
    expect(await deliver("issues", new URLSearchParams({ payload }).toString(), { type })).toMatchObject({
      isPull: false,
    });
    await expect(deliver("issues", payload, { secret: "another" })).rejects.toMatchObject({ code: "bad_signature" });
    for (const body of ["{", '{"repository":{"id":1}}']) {
      await expect(deliver("issues", body)).rejects.toMatchObject({ code: "bad_webhook" });
    }
  });
});
