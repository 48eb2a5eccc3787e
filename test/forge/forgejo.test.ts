import { createHmac } from "node:crypto";
import { expect, inject, onTestFinished, test as plain } from "vitest";
import { openForge, openForgeSetup } from "../../packages/forges/src/index.ts";
import { startForgeProxy } from "../support/forge-proxy.ts";
import { apiOf } from "../support/issue.ts";
import { adapterOf, openPull } from "../support/seeded-pull.ts";
import { test } from "../support/world.ts";
import { actAsForgejo, FORGEJO_VERSION, json } from "./as-forgejo.ts";

const SECRET = "test-only-secret";
const COMMIT = "c0ffee".padEnd(40, "0");
const NO_BACKOFF = { admit: async () => async () => {}, failed: async () => 0 };

/** A server that has only these answers, by path. */
async function stub(answers, kind = "forgejo") {
  const proxy = await startForgeProxy(inject("gitea").url);
  onTestFinished(() => proxy.close());
  proxy.intercept("anything", (request) => request.answer(answers[request.path] ?? json({ message: "no route" }, 404)));
  const config = { name: "main", kind, url: proxy.url, token: "test-only", webhookSecret: SECRET, settleMs: 2_000 };
  const forge = await openForge(config, null, NO_BACKOFF);
  const remote = forge.repository({ remoteId: "7", fullName: "team/shop" });
  return { proxy, forge, remote, setup: await openForgeSetup(config, null) };
}

plain("Forgejo is told from Gitea, also when it wants a sign-in or a proxy passes only /api/v1", async () => {
  const identify = async (answers, kind) =>
    (await stub(answers, kind)).setup.identify().catch(({ message }) => message);
  const versioned = { "/api/v1/version": json({ version: FORGEJO_VERSION }) };
  const signIn = json({ message: "Only signed in user is allowed to call APIs." }, 403);
  expect(await identify(versioned)).toBe("Forgejo 16.0.0");
  expect(await identify(versioned, "gitea")).toMatch(/is Forgejo, and not Gitea/);
  expect(await identify({ "/api/v1/version": signIn, "/api/forgejo/v1/version": signIn })).toBe("Forgejo");
  expect(await identify({ "/api/v1/version": signIn })).toMatch(/is Gitea, and not Forgejo/);
  expect(await identify({})).toMatch(/^Forgejo's API is not at/);
});

plain("refusals and instructions name Forgejo", async () => {
  const { setup, remote } = await stub({ "/api/v1/user": json({ message: "You must change your password." }, 403) });
  await expect(remote.closeIssue(1)).rejects.toThrow(/^Forgejo answered 404/);
  await expect(setup.checkToken()).rejects.toThrow(/^Forgejo refuses the bot's account/);
  const target = "http://127.0.0.1:8700/webhooks/main";
  expect(setup.howTo.addWebhook("team/shop", target)).toContain("add a Forgejo webhook");
  expect(setup.howTo.allowWebhooks(target)).toMatch(/^Forgejo refuses private.*That key is under \[webhook\]\.$/);
});

plain("the end of an Actions run names its commit, and only doctor's own branch does so for a push", async () => {
  const { forge } = await stub({});
  function deliver(payload, secret = SECRET) {
    const body = JSON.stringify(payload);
    const signature = createHmac("sha256", secret).update(body).digest("hex");
    const headers = { "x-forgejo-signature": signature, "x-hub-signature-256": `sha256=${signature}` };
    return forge.readWebhook(headers, Buffer.from(body));
  }
  const repository = { id: 7 };
  const ended = { action: "failure", prior_status: "running", run: { id: 3, commit_sha: COMMIT, repository } };
  expect(await deliver(ended)).toEqual({ remoteId: "7", kind: "commit", commit: COMMIT });
  await expect(deliver(ended, "another")).rejects.toMatchObject({ code: "bad_signature" });
  await expect(deliver([])).rejects.toThrow("not a Forgejo webhook delivery");

  const push = (branch) => deliver({ ref: `refs/heads/${branch}`, after: COMMIT, repository });
  expect(await push("forgehand-doctor-c0ffee000000")).toEqual({ remoteId: "7", kind: "commit", commit: COMMIT });
  expect(await push("forgehand-doctor-notes")).toEqual({
    remoteId: "7",
    kind: "branch",
    branch: "forgehand-doctor-notes",
  });
});

const ACTIONS = "/api/v1/repos/team/shop/actions";
const RUNS = `${ACTIONS}/runs?head_sha=${COMMIT}&run_number=4&page=1&limit=1`;
const JOB = "/team/shop/actions/runs/4/jobs/1";
const LOG = { status: 200, body: "2026-01-01T00:00:00.0000000Z expected 1, got 2\n" };
const redirect = (location) => ({ status: 307, headers: { location } });
const theRun = json({ total_count: 1, workflow_runs: [{ id: 90, index_in_repo: 4 }] });
const theJobs = { [RUNS]: theRun, [`${ACTIONS}/runs/90/jobs`]: json([{ id: 500 }, { id: 501 }]) };

plain.each([
  ["the API", { ...theJobs, [`${ACTIONS}/jobs/501/logs`]: LOG }, "expected 1, got 2\n"],
  [
    "its newest attempt's page, where the API lists no jobs",
    { [RUNS]: theRun, [JOB]: redirect(`http://root-url.invalid${JOB}/attempt/2`), [`${JOB}/attempt/2/logs`]: LOG },
    "expected 1, got 2\n",
  ],
  ["its page, where there are no attempts", { [JOB]: { status: 200 }, [`${JOB}/logs`]: LOG }, "expected 1, got 2\n"],
  ["nowhere, once it has expired", theJobs, null],
  ["nowhere, if the run is another commit's", { [RUNS]: json({ workflow_runs: [] }), [`${JOB}/logs`]: LOG }, null],
  ["nowhere, if its page wants a sign-in", { [JOB]: redirect("/user/login"), [`${JOB}/logs`]: redirect("/") }, null],
])("a failed job's log comes from %s", async (_where, answers, wanted) => {
  const failed = { id: 2, context: "ci / unit (push)", status: "failure", description: "", target_url: JOB };
  const statuses = [{ ...failed, id: 1, context: "ci / lint (push)", status: "skipped" }, failed];
  const { remote, proxy } = await stub({
    ...answers,
    [`/api/v1/repos/team/shop/commits/${COMMIT}/statuses?sort=highestindex&limit=50&page=1`]: json(statuses),
    [`/api/v1/repos/team/shop/commits/${COMMIT}/statuses?sort=highestindex&limit=50&page=2`]: json([]),
  });
  const listed = await remote.listStatuses(COMMIT);
  expect(listed.map(({ state }) => state)).toEqual(["ended", "failed"]);
  expect(await remote.readLogEnd(COMMIT, listed[1], 500)).toBe(wanted);
  for (const { path, authorization } of proxy.seen("anything"))
    expect(authorization !== undefined, path).toBe(path.startsWith("/api/"));
});

plain("a pull request by AGit is not taken for one from the bot's branch of the same name", async () => {
  const pull = { state: "open", merged: false, created_at: "2026-01-01T00:00:00Z" };
  const head = { label: "forgehand/issue-1", repo_id: 7 };
  const rows = [1, 0].map((flow) => ({ ...pull, head, flow, id: flow + 1, number: flow + 1 }));
  const page = (number) => `/api/v1/repos/team/shop/pulls?state=all&limit=50&page=${number}`;
  const { remote } = await stub({ [page(1)]: json(rows), [page(2)]: json([]) });
  expect(await remote.findPulls(head.label, new Date(0))).toMatchObject([{ number: 1 }]);
});

plain("a timeline entry that the server could not fill in is passed over", async () => {
  const at = "2026-01-01T00:00:00Z";
  const comment = {
    id: 2,
    type: "comment",
    user: { login: "operator" },
    body: "approve",
    created_at: at,
    updated_at: at,
  };
  const { remote } = await stub({ "/api/v1/repos/team/shop/issues/1/timeline": json([null, comment]) });
  expect(await remote.findTimeline(1)).toMatchObject([{ kind: "comment", body: "approve" }]);
});

test("a timeline and reviews that come only in pages are read whole", async ({ world }) => {
  const pull = await openPull(world);
  const names = ["a", "b", "c", "d", "e", "f"];
  await pull.review("writer", "PENDING", "hidden");
  // They fill more than three of the tests' pages.
  const notes = Object.fromEntries(Array.from({ length: 21 }, (_, line) => [line + 1, "A note"]));
  await pull.review("operator", "COMMENT", "notes", notes);
  for (const name of names) await pull.review("operator", "COMMENT", name);
  await apiOf("operator").patch(pull.path, { state: "closed" });
  const whole = await adapterOf(world).findTimeline(pull.number);

  world.config.forges.main.kind = "forgejo";
  actAsForgejo(world.proxy, inject("gitea").url);
  const remote = adapterOf(world);
  expect(await remote.findTimeline(pull.number)).toEqual(whole);
  expect(whole.at(-1).kind).toBe("closed");
  expect(world.proxy.seen("anything").map(({ path }) => path)).toContainEqual(
    expect.stringMatching(/timeline.*page=4/),
  );
  expect((await remote.listReviews(pull.number)).map(({ body }) => body)).toEqual(["notes", ...names]);
  expect(await remote.findTimeline(99)).toBeNull();
});

plain("an answer whose commit or branch could not be stored is not believed", async () => {
  const pull = { id: 1, number: 1, state: "open", merged: false, created_at: "2026-01-01T00:00:00Z", title: "" };
  async function tipsOf(sha, ref) {
    const row = { ...pull, mergeable: true, head: { label: "work", repo_id: 7, sha }, base: { ref, sha: COMMIT } };
    return (await stub({ "/api/v1/repos/team/shop/pulls/1": json(row) })).remote.findPullTips(1);
  }
  expect(await tipsOf(COMMIT, "main")).toMatchObject({ head: COMMIT });
  await expect(tipsOf("../../x", "main")).rejects.toMatchObject({ code: "forge_uncertain" });
  await expect(tipsOf(COMMIT, "ma\0in")).rejects.toMatchObject({ code: "forge_uncertain" });
});
