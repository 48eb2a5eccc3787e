import { describe, expect, test } from "vitest";
import {
  accepted,
  asks,
  askUrl,
  building,
  deadlinePasses,
  dies,
  noted,
  planAsked,
  planning,
  plans,
  reminderDue,
  replies,
  says,
  tellsOwner,
  wonders,
} from "../testing/index.ts";

describe("deadlines", () => {
  test("a reminder is due halfway, and both count from the posting", () => {
    const scene = planning().whileForgeIsDown().after(plans("Write CSV"));
    const posted = () => ({ type: "ask.posted", rev: 1, url: askUrl(1), at: "2026-03-01T00:00:00.000Z" });
    expect(scene.when(posted).expect().when(posted).expectNothing().all("timer.set")).toMatchObject([
      { dueAt: "2026-03-05T00:00:00.000Z", fact: { type: "ask.reminder", rev: 1 } },
      { dueAt: "2026-03-09T00:00:00.000Z", fact: { type: "ask.deadline", rev: 1 } },
    ]);
  });

  test("there are none when the project sets none, or on a recovery ask", () => {
    expect(planAsked({ askMs: null }).all("timer.set")).toEqual([]);
    expect(planning().after(dies()).all("timer.set")).toEqual([]);
  });

  test("expiry approves nothing, and `continue` asks again under a new rev", () => {
    const scene = planAsked()
      .when(reminderDue(1))
      .expect(tellsOwner("rev-1", "expires in 4 days", "`approve`"))
      .when(deadlinePasses(1))
      .expect(asks("recovery", 2, "Nothing was approved", "`continue`"));
    expect(scene.all("ask.close")).toMatchObject([{ rev: 1, state: "expired" }]);
    expect(scene.view.waitingFor).toBe("operator");
    scene.when(says("continue")).expect(accepted, asks("plan", 3, "Write CSV"));
  });

  test("an answer that wins the race leaves the timers nothing to do", () => {
    building().when(reminderDue(1)).expectNothing().when(deadlinePasses(1)).expectNothing();
  });

  test("an answer that loses the race is told so", () => {
    const expired = planAsked().after(deadlinePasses(1));
    expired.when(says("approve", { saw: 1 })).expect(replies("changed nothing", "`continue`"));
    expired.when(says("approve")).expect(replies("does not answer", "`continue`"));
  });

  test("a plain answer to an expired question is kept, and its writer is told once how to go on", () => {
    planning()
      .after(wonders("Which delimiter?"), deadlinePasses(1))
      .when(says("Commas."))
      .expect(replies("kept that as a note", "`continue`"))
      .when(says("Or tabs."))
      .expect(noted);
  });

  test("an earlier ask's deadline does not touch a later one", () => {
    planAsked().after(says("revise less"), plans("Less")).when(deadlinePasses(1)).expectNothing();
  });
});

test("an edit of the approved plan is pointed out, and one of any other ask is not", () => {
  const edited = (rev) => () => ({ type: "ask.edited", rev });
  planAsked().when(edited(1)).expectNothing();
  building().when(edited(2)).expectNothing();
  building().when(edited(1)).expect(replies("rev-1 was edited", "as I posted it"));
});

describe("a message that cannot be read", () => {
  const source = { channel: "chat", chat: "team", messageId: "$1" };
  const unreadable = (reason) => () => ({ type: "message.unreadable", operator: "lead", source, reason });

  test.each([
    ["no_key", "could not decrypt"],
    ["untrusted", "verify that session"],
    ["plain", "was not encrypted"],
  ])("is reported where it was written: %s", (reason, words) => {
    building()
      .when(unreadable(reason))
      .expect({ ...replies(words), replyTo: source });
  });

  test("is not silence: the open ask gets its whole time again", () => {
    const waited = planAsked().after(unreadable("no_key")).when(deadlinePasses(1)).expect();
    const { fact, dueAt } = waited.all("timer.set").at(-1);
    expect([fact.extended, waited.all("ask.close")]).toEqual([true, []]);
    expect(waited.after(() => ({ ...fact, at: dueAt })).all("ask.close")).toMatchObject([{ rev: 1, state: "expired" }]);
  });
});
