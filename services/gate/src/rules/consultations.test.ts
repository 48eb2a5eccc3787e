import { describe, expect, test } from "vitest";
import { address } from "../addressing.ts";
import { conversation } from "../testing/conversation.ts";
import {
  accepted,
  asks,
  assigns,
  building,
  builds,
  dies,
  FAILURE,
  halts,
  ISSUE,
  issueClosed,
  issueIs,
  judges,
  loginExpires,
  meetsLimit,
  merges,
  ofRun,
  POLICY,
  planAsked,
  planning,
  plans,
  publishes,
  pullOpen,
  pullOpens,
  pullReads,
  replies,
  reports,
  reviews,
  runEnds,
  runHeld,
  runStopped,
  runs,
  runsOutOfQuota,
  saying,
  says,
  spends,
  tellsOwner,
  unassigned,
  wonders,
} from "../testing/index.ts";
import { decide, newItem } from "./decide.ts";

const answers = (summary) => reports({ status: "answer", summary });
const ASK = says("@forgehand ask Where is the export?");
const REVIEW = says("@forgehand review");
const asking = (policy = {}) => unassigned(policy).after(ASK);
const answered = (policy = {}) => asking(policy).after(answers("In export.ts."));
const startsNoRun = (scene, act) => expect(scene.when(act).outward.map(({ type }) => type)).not.toContain("run.start");

const THEIRS = { author: "ann", branch: "ann/csv", head: "one", baseBranch: "main", isFork: false, canPush: true };
const theirPull = () => conversation({}, { kind: "pull" }).after(issueIs({ pull: THEIRS }));
const requests = (login) => () => ({ type: "review.requested", login, operator: login === "lead" ? login : null });
const postsReview = (number, head) => ({ type: "review.post", number, work: { head }, text: saying("Agent review") });

describe("a question", () => {
  test("on an issue that nobody has assigned is answered in place, and the issue can still be assigned", () => {
    const question = { text: "Where is the export?", earlier: [] };
    const running = unassigned()
      .when(ASK)
      .expect(accepted, runs("answer", { from: null, question, mayAsk: false }));
    expect(running.after(spends(500, 0.1)).view).toMatchObject({ stage: "working", spent: { tokens: 500 } });
    const done = running
      .when(answers("In export.ts."))
      .expect({ ...replies("Where is the export?", "> In export.ts."), replyTo: { commentId: "1" } });
    expect(done.view).toMatchObject({ stage: "done", owner: "lead", spent: { runs: 1 } });
    expect(done.status).toBeUndefined();
    expect([running, done, running.after(dies())].map(({ sheet }) => sheet.answers)).toMatchObject([
      [{ question: question.text, answer: null, failure: null }],
      [{ answer: "In export.ts.", failure: null }],
      [{ answer: null, failure: saying("out of memory") }],
    ]);
    expect(done.when(assigns()).expect(runs("plan")).run.number).toBe(2);
  });

  test.each([
    ["@forgehand ask And the import?", "issue"],
    ["Thanks, @forgehand. And the import?", "issue"],
    ["@forgehand how does the import work", "issue"],
    ["And the import?", "chat"],
    ["Ask about the import", "API"],
  ])("%j in %s is a follow-up, which is given the earlier answers", (text, channel) => {
    const earlier = [{ question: "Where is the export?", answer: "In export.ts." }];
    answered()
      .when(says(text, { channel }))
      .expect(accepted, runs("answer", { question: { text: saying("the import"), earlier } }));
  });

  test.each([
    ["@forgehand Thanks, no change", "issue"],
    ["@forgehand thanks! How are you?", "issue"],
    ["> Where is the export?\n\n@forgehand Got it.", "issue"],
    ["Does anybody else need this?", "issue"],
    ["Ask Ann whether we need it?", "issue"],
    ["@deputy what do you think?", "chat"],
    ["Great, see https://example.org/?q=1", "chat"],
  ])("%j in %s starts no run", (text, channel) => startsNoRun(answered(), says(text, { channel })));

  test("on live work leaves the open ask, the notes and the item's own run alone", () => {
    const told = planAsked().when(ASK).expect(accepted, runs("answer")).when(answers("Here.")).expect(replies("Here."));
    expect(told.view).toMatchObject({ stage: "planning", ask: { rev: 1 } });
    const scene = building();
    const both = scene.when(ASK).expect(accepted, runs("answer"));
    expect(both.status).toMatch(/Working.*Answering/s);
    const failed = both
      .when(ofRun(scene.run, builds("first")))
      .expect(publishes("m1-1"))
      .when(dies());
    expect(failed.expect(replies("did not answer")).view.failure).toBeNull();
  });

  test("is not read into a note that begins with its verb", () => {
    for (const channel of ["issue", "chat"]) startsNoRun(building(), says("Ask before deleting files.", { channel }));
    building()
      .when(says("ask about the export", { channel: "chat" }))
      .expect(accepted, runs("answer"));
  });

  test("on a line of the diff is answered on that pull request, from its head, and is no feedback", () => {
    const onPull = (text) => ({ ...replies(text), pull: 11 });
    const { status } = pullOpen()
      .when(reviews("@forgehand ask Why a map?", { path: "csv.ts", line: 3 }))
      .expect(
        onPull("I will answer"),
        runs("answer", { from: "first", question: { text: saying("csv.ts", "Why a map?") } }),
      )
      .when(answers("For speed."))
      .expect(onPull("For speed."));
    expect(status).not.toContain("note");
  });

  test("needs words", () => {
    expect(unassigned().when(says("@forgehand ask")).expect(replies("`@forgehand ask <question>`")).view).toBeNull();
  });

  test("waits its turn in a queue of five, and outlives a new plan", () => {
    const full = asking().after(...["2", "3", "4", "5"].map((text) => says(`/ask ${text}`)));
    expect(full.all("run.start")).toHaveLength(1);
    full.when(ASK).expect(replies("5 questions"));
    full
      .after(assigns(), plans("Write CSV"), says("approve"))
      .when(ofRun(full.run, answers("Here.")))
      .expect(replies("Here."), runs("answer", { question: { text: "2", earlier: [{ answer: "Here." }] } }));
  });

  test.each([
    [dies(), "out of memory"],
    [halts(), "ended before"],
    [loginExpires, "401"],
    [answers(""), "no answer"],
    [wonders("Which export?"), "Which export?"],
    [runEnds({ kind: "unreadable", reason: "not JSON" }), "not JSON"],
    [meetsLimit({ kind: "itemUsd", amount: 1 }), "`budget <number> usd`"],
  ])("that gets no answer says why: %#", (end, reason) => {
    expect(
      asking()
        .when(end)
        .expect(replies("did not answer", reason, "try again")).view.stage,
    ).toBe("done");
  });

  test("shows its failure until the next one starts", () => {
    const failed = asking().after(dies());
    expect([failed.view.failure, failed.after(ASK).view.failure]).toEqual([FAILURE, null]);
  });

  test("waits for the agent's quota, says so, and gives up in the end", () => {
    const hold = { for: "provider", agent: "coder", until: "2026-01-02T00:00:00Z" };
    const queued = asking().when(runsOutOfQuota()).expect(runs("answer"));
    const held = queued.when(runHeld(hold)).expect(replies("yet", "quota"));
    expect(held.view.waitingFor).toBe("provider");
    held.when(runHeld(hold)).expectNothing();
    held.after(runsOutOfQuota(), runsOutOfQuota()).when(runsOutOfQuota()).expect(replies("quota is used up"));
  });

  test("keeps to the item's budget, which can be raised after its end", () => {
    answered({ budget: { runs: 1 } })
      .when(ASK)
      .expect(accepted, replies("limit of 1 agent run"))
      .when(says("budget 2 runs"))
      .expect(accepted)
      .when(ASK)
      .expect(accepted, runs("answer"));
    const budget = { runs: 2 };
    building({ budget }).when(ASK).expect(accepted, replies("limit of 2"));
    planAsked({ budget }).after(ASK).when(says("approve")).expect(accepted, tellsOwner("limit of 2"));
  });

  test("is called off by `stop` and `abandon`, but not by the last merge", () => {
    const off = replies("called off");
    const stopped = asking().after(ASK).when(says("stop")).expect(accepted, runStopped, off, off);
    expect(stopped.when(answers("Late.")).expect().view).toMatchObject({ stage: "done", spent: { runs: 1 } });
    const halted = planAsked().after(ASK).when(says("stop")).expect(accepted, runStopped, off, asks("recovery", 2));
    halted.after(ASK).when(says("stop")).expect(accepted, runStopped, off);
    planAsked().after(ASK).when(says("abandon")).expect(accepted, runStopped, off);
    const merged = planning().after(plans("All"), says("approve"), builds("first"), pullOpens(11), ASK, merges(11));
    expect(merged.view.stage).toBe("done");
    merged.when(answers("Here.")).expect(replies("Here."));
  });

  test("from elsewhere is answered on its record issue, which the first answer closes", () => {
    const [ask, origin] = [says("/ask\nWhere?", { channel: "API" }), { kind: "request", by: "lead", channel: "API" }];
    const running = conversation({}, { ...origin, isQuestion: true }).after(issueIs(), ask);
    expect(running.status).toContain("**Answering** “Where?”");
    const closed = running.when(answers("Here.")).expect(replies("Here."), issueClosed);
    expect(closed.all("comment.post")[0].replyTo).toBeUndefined();
    closed.after(ask).when(answers("There.")).expect(replies("There."));
  });

  test("is remembered with its answer, however many fail after it", () => {
    const origin = { kind: "request", by: "lead", channel: "API", isQuestion: true };
    const ask = says("/ask\nWhere?", { channel: "API" });
    const calledOff = Array.from({ length: 12 }, () => [ask, says("stop")]).flat();
    const again = conversation({}, origin).after(issueIs(), ask, answers("Here."), ...calledOff, ask);
    expect(again.run.task.question.earlier).toEqual([{ question: "Where?", answer: "Here." }]);
    again.when(answers("There.")).expect(replies("There."));
  });
});

describe("a review", () => {
  test("of a person's pull request is of its head, once for each request, and is never followed by a repair", () => {
    const running = theirPull()
      .when(says("@forgehand review the error handling"))
      .expect(accepted, runs("review", { from: "one", feedback: ["the error handling"], milestone: null }));
    expect(running.view.stage).toBe("reviewing");
    expect(running.run.isSideRun).toBe(true);
    running.when(requests("lead")).expect(replies("already on its way"));
    const done = running
      .when(judges("BLOCK", "Quote commas."))
      .expect({ ...postsReview(7, "one"), findings: [{ text: "Quote commas." }] });
    expect(done.view.stage).toBe("done");
    done.when(requests("lead")).expect(replies("will post it here"), runs("review", { from: "one" }));
  });

  test("asked for again after a push is of the new head", () => {
    theirPull()
      .after(REVIEW, issueIs({ pull: { ...THEIRS, head: "two" } }))
      .when(REVIEW)
      .expect(accepted)
      .when(judges("SHIP"))
      .expect(postsReview(7, "one"), runs("review", { from: "two" }));
  });

  test("that a non-operator requests is refused once", () => {
    theirPull().when(requests("ann")).expect(replies("ann is not one")).when(requests("ann")).expectNothing();
  });

  test("needs an open pull request", () => {
    const closed = theirPull().after(issueIs({ open: false }));
    for (const scene of [unassigned(), building(), closed]) scene.when(REVIEW).expect(replies("no open pull request"));
    const queued = theirPull()
      .when(ASK)
      .expect(accepted, runs("answer", { from: "one" }));
    queued
      .after(REVIEW, issueIs({ open: false }))
      .when(answers("Here."))
      .expect(replies("Here."), replies("no longer open"));
  });

  test("of the bot's own pull request is judged by its milestone, and moves nothing", () => {
    const running = pullOpen()
      .when(REVIEW)
      .expect(accepted, runs("review", { from: "first", milestone: { number: 1 } }));
    const { view } = running.when(judges("BLOCK", "Quote commas.")).expect(postsReview(11, "first"));
    expect(view).toMatchObject({ stage: "pr_open", waitingFor: "merge" });
    pullOpen()
      .after(pullReads("theirs"))
      .when(REVIEW)
      .expect(accepted, runs("review", { from: "theirs" }));
  });

  test("is not announced in a chat, where its item has no thread", () => {
    const before = { ...newItem(POLICY, { kind: "pull" }), issue: { ...ISSUE, pull: THEIRS } };
    const event = { type: "review.requested", login: "lead", operator: "lead", at: "2026-01-01T00:00:00Z" } as const;
    const sent = address(before, decide(before, event), event, { label: "app#7", chat: "team" });
    expect(sent.map(({ to }) => to)).toEqual(["usual", "usual"]);
  });
});

describe("a planner's answer", () => {
  test("ends the item and leaves the issue open, to be asked about or started again", () => {
    const done = planning()
      .when(answers("Fixed last week."))
      .expect(tellsOwner("No change", "Fixed last week.", "open"));
    expect(done.view).toMatchObject({ stage: "done", ask: null });
    startsNoRun(done, says("Thanks, no change"));
    const earlier = [{ question: "Export reports", answer: "Fixed last week." }];
    done.when(says("@forgehand By which commit?")).expect(accepted, runs("answer", { question: { earlier } }));
    done.when(assigns()).expect(runs("plan"));
  });

  test("does not stand if an operator has written meanwhile", () => {
    planning()
      .after(says("It fails on empty files too."))
      .when(answers("Works as meant."))
      .expect(runs("plan", { feedback: ["It fails on empty files too."] }));
  });
});
