import { describe, expect, test } from "vitest";
import { conversation } from "../testing/conversation.ts";
import {
  accepted,
  asks,
  assigns,
  checksFail,
  checksPass,
  ciFails,
  closesPull,
  explains,
  feedbackDue,
  halts,
  issueIs,
  merges,
  pathsRefused,
  planning,
  publishes,
  pullClosed,
  pullOpen,
  pullOpens,
  pullReads,
  pushIsBehind,
  pushLands,
  reopensPull,
  repairs,
  replies,
  reviews,
  runs,
  runStopped,
  saying,
  says,
  sends,
  tellsOwner,
  unassigns,
  updateGives,
  updates,
  wonders,
} from "../testing/index.ts";

const PULL = { author: "ada", branch: "csv", head: "theirs", baseBranch: "main", isFork: false, canPush: true };
const FORK = { isFork: true, canPush: false };

const opened = (pull = {}, policy = {}) =>
  conversation({ hasReviewer: true, ...policy }, { kind: "pull" }).after(issueIs({ pull: { ...PULL, ...pull } }));
const asksFix = says("@forgehand fix the typo");
const fixing = (pull = {}, policy = {}) => opened(pull, policy).after(asksFix);
const tended = (pull = {}, policy = {}) => opened(pull, policy).after(assigns());
const reviewed = (text, more = {}) => reviews(text, { number: 7, ...more });
const pushesToTheirs = (head, onto = "theirs") => ({
  type: "work.push",
  number: 7,
  branch: "csv",
  work: { head, onto },
});
const isRed = (scene) => {
  const read = ciFails("theirs")(scene);
  return { ...read, reading: { ...read.reading, number: 7, base: "theirs" } };
};

describe("fix", () => {
  test("is its own approval, passes the checks, lands on the person's branch, and ends without closing anything", () => {
    const done = opened({}, { hasChecks: true })
      .when(asksFix)
      .expect(accepted, runs("repair", { from: "theirs", feedback: ["the typo"] }))
      .when(repairs("first"))
      .expect(runs("checks", { from: "first" }))
      .when(checksFail)
      .expect(runs("repair", { from: "first" }))
      .after(repairs("second"))
      .when(checksPass)
      .expect(pushesToTheirs("second"))
      .when(pushLands)
      .expect(replies("I have pushed second"));
    expect(done.view).toMatchObject({ stage: "done", pr: { number: 7, state: "open" } });
    expect(done.sheet.approval).toEqual({ rev: 1, by: "lead" });
  });

  test("starts from the head as it is now, and leaves out what was said to the author", () => {
    const again = fixing()
      .after(repairs("first"), pushLands, says("Nice work, Ada."), reviewed("Rename it."))
      .after(issueIs({ pull: { ...PULL, head: "newer" } }))
      .when(says("@forgehand fix the docs", { by: "deputy" }))
      .expect(accepted, runs("repair", { from: "newer", feedback: ["the docs"] }));
    expect(again.sheet.approval).toEqual({ rev: 2, by: "deputy" });
  });

  test("does not take up one that was abandoned", () => {
    fixing()
      .after(says("abandon"))
      .when(says("@forgehand fix the docs"))
      .expect(accepted, runs("repair", { feedback: ["the docs"] }));
  });

  test("takes in what the author pushed meanwhile, and checks the result again", () => {
    fixing({}, { hasChecks: true })
      .after(repairs("first"), checksPass)
      .when(pushIsBehind)
      .expect(updates("branch", "first"))
      .when(updateGives("rebuilt", { onto: "newer" }))
      .expect(runs("checks", { from: "rebuilt" }))
      .when(checksPass)
      .expect(pushesToTheirs("rebuilt", "newer"));
  });

  test("does not go on to red CI or reviews, but takes a second fix", () => {
    const busy = fixing().when(isRed).expect().when(reviewed("Rename it.")).expect();
    expect(busy.after(repairs("first"), pushLands).view.stage).toBe("done");
    busy.when(says("@forgehand fix the docs")).expect(accepted, sends("the docs"));
  });

  test("ends with the agent's words when nothing needs to change", () => {
    const done = fixing().when(explains("It is spelt so.")).expect(replies("no new commit", "It is spelt so."));
    expect(done.view.stage).toBe("done");
  });

  test("in a review carries its place", () => {
    opened()
      .when(reviewed("@forgehand fix this name", { path: "a.ts", line: 3 }))
      .expect(runs("repair", { feedback: ["`a.ts:3`: this name"] }));
  });

  test("is refused without text, on a closed pull request, on an issue, and from a restricted client", () => {
    opened().when(says("@forgehand fix")).expect(replies("What should I fix?"));
    opened()
      .after(issueIs({ open: false }))
      .when(asksFix)
      .expect(replies("is not open"));
    planning().when(asksFix).expect(replies("`fix` changes an open pull request"));
    opened()
      .when(says("@forgehand fix it", { restricted: true }))
      .expect(replies("for a person to say"));
  });

  test("on the bot's own pull request is feedback", () => {
    pullOpen()
      .when(asksFix)
      .expect(accepted)
      .when(feedbackDue)
      .expect(runs("repair", { feedback: ["the typo"] }));
  });

  test("does not start a stopped item", () => {
    fixing().after(says("stop"), halts()).when(asksFix).expect(replies("does not start me again"));
  });

  test("that the merge overtakes becomes a follow-up", () => {
    fixing()
      .after(merges(7))
      .when(repairs("first"))
      .expect(updates("merge", "first"))
      .when(updateGives("late"))
      .expect(publishes("m1-2", { title: saying("Follow-up to #7") }));
  });
});

describe("looking after", () => {
  test("runs nothing until there is a review or red CI, and has no agent review the person's work", () => {
    const idle = opened().when(assigns()).expect(replies("I am looking after"));
    expect(idle.view).toMatchObject({ stage: "pr_open", waitingFor: "merge" });
    idle.when(isRed).expect(runs("repair", { from: "theirs", feedback: [saying("`build` failed")] }));
    const after = idle
      .after(reviewed("Rename it."))
      .when(feedbackDue)
      .expect(runs("repair", { feedback: ["Rename it."] }))
      .after(repairs("first"))
      .when(pushLands)
      .expect(replies("I have pushed"));
    expect(after.view.waitingFor).toBe("merge");
  });

  test("begins with the reviews that operators gave before", () => {
    opened()
      .when(reviewed("Rename it."))
      .expect()
      .when(assigns())
      .expect(replies("looking after"), runs("repair", { feedback: ["Rename it."] }));
  });

  test("resolves a conflict that git confirms", () => {
    tended()
      .when(pullReads("theirs", { number: 7, mergeable: false }))
      .expect(updates("conflict", "theirs"))
      .when(updateGives("merge", { onto: "theirs", conflicts: ["a.ts"] }))
      .expect(runs("repair", { from: "merge" }));
  });

  test("stops at the cycle limit", () => {
    tended({}, { cycles: 1 })
      .when(isRed)
      .expect(asks("question", 2, "CI still fails"));
  });

  test("ignores talk with the author and edits of the description, but takes an answer", () => {
    tended().when(says("I will read this tomorrow.")).expectNothing();
    tended()
      .when(issueIs({ brief: { body: "Reworded." } }))
      .expectNothing();
    fixing().after(wonders("Which typo?")).when(says("In the title.")).expect(accepted, runs("repair"));
  });

  test("takes over from a fix that is under way", () => {
    expect(fixing().after(assigns(), repairs("first"), pushLands).view.waitingFor).toBe("merge");
  });

  test.each([
    ["a merge", merges(7), "done"],
    ["closing", closesPull(7), "abandoned"],
    ["unassigning", unassigns, "done"],
  ])("ends with %s, and writes nothing", (_name, act, stage) => {
    expect(tended().when(act).expect().view.stage).toBe(stage);
  });

  test("takes back no review that was asked for when it is unassigned", () => {
    const released = tended().after(says("@forgehand review"), unassigns);
    expect(released.status).toContain("unassigned me");
    expect(released.all("upkeep.withdraw")).toEqual([]);
  });

  test("tells apart the reviews of two heads when both are called off", () => {
    tended()
      .after(says("@forgehand review"), issueIs({ pull: { ...PULL, head: "newer" } }), says("@forgehand review"))
      .when(says("abandon"))
      .expect(accepted, runStopped, replies("did not review", "at theirs"), replies("did not review", "at newer"));
  });

  test("never closes the pull request", () => {
    tended().when(says("project complete")).expect(accepted);
    tended().when(says("abandon")).expect(accepted);
    tended()
      .after(closesPull(7))
      .when(reopensPull(7, { at: "2026-01-01T00:00:00Z" }))
      .expectNothing();
  });

  test("keeps work that unassigning interrupts, and ends once that is pushed", () => {
    const stopped = tended().after(reviewed("Rename it."), feedbackDue).when(unassigns).expect(runStopped);
    expect(stopped.after(halts(), says("continue"), repairs("first"), pushLands).view.stage).toBe("done");
  });
});

describe("where the bot cannot push", () => {
  const continued = () => fixing(FORK).after(repairs("first"), pullOpens(11));

  test("a fork's fix becomes a pull request of its own, linked both ways", () => {
    fixing(FORK)
      .when(repairs("first"))
      .expect(publishes("m1-2", { work: { onto: "theirs" }, draft: false, body: saying("Continues #7", "the typo") }))
      .when(pullOpens(11))
      .expect(tellsOwner("cannot push", "#11"));
  });

  test("so does a push that the forge refuses", () => {
    fixing()
      .after(repairs("first"))
      .when(() => ({ type: "pull.refused", branch: "csv", reason: "protected branch" }))
      .expect({ type: "pull.withdraw" }, replies("could not push to `csv`", "protected branch"), publishes("m1-2"));
  });

  test("that pull request outlives the person's, and takes later fixes", () => {
    continued().when(closesPull(7)).expect().when(merges(11)).expect();
    continued()
      .after(says("@forgehand fix the docs"), feedbackDue)
      .when(repairs("second"))
      .expect({ type: "work.push", number: 11, branch: "forgehand/issue-7/m1-2" });
    continued().when(says("abandon")).expect(accepted, pullClosed(11));
    expect(continued().when(closesPull(11)).expect().view.stage).toBe("abandoned");
  });

  test("assignment takes up the reviews that came while that pull request waited for its merge", () => {
    const waiting = continued().after(reviewed("Rename it."));
    const assigned = waiting.after(assigns());
    expect(assigned.all("timer.set").slice(waiting.all("timer.set").length)).toMatchObject([
      { fact: { type: "feedback.due" } },
    ]);
    assigned.when(feedbackDue).expect(runs("repair", { feedback: ["Rename it."] }));
  });

  test("starting over begins at the person's commits", () => {
    fixing(FORK, { cycles: 1 })
      .after(repairs("first"), pathsRefused())
      .when(says("retry"))
      .expect(accepted, runs("repair", { from: "theirs", feedback: ["the typo"] }));
  });

  test("starting over pushes nothing to a pull request that has ended meanwhile", () => {
    const refused = () => fixing(FORK, { cycles: 1 }).after(repairs("first"), pathsRefused());
    refused()
      .after(merges(7))
      .when(says("retry"))
      .expect(accepted, updates("merge", "theirs"))
      .when(updateGives(null))
      .expect(runs("repair", { from: null, feedback: ["the typo", saying("has been merged")] }));
    expect(refused().after(closesPull(7), says("retry")).view.stage).toBe("abandoned");
  });
});
