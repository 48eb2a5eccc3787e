import { digestOf, sortKeyOfId, withMarker } from "@forgehand/forges";
import { expect, test } from "vitest";
import { editedAsks, eventsOf } from "./timeline.ts";
import { withUnreadFiles } from "./unread-files.ts";

const people = { bot: "bot", label: "forgehand", operatorOf: (login) => (login === "operator" ? "lead" : null) };
const askBody = (rev) => withMarker(`ask/${rev}`, `Plan (rev-${rev})`);
const comment = (order, actor, body, more = {}) => ({
  id: `${order}`,
  order: sortKeyOfId(order),
  at: "",
  actor,
  kind: "comment",
  body,
  edited: false,
  files: [],
  pull: null,
  ...more,
});
const posted = (rev, order) => ({
  rev,
  digest: digestOf(askBody(rev)),
  comment: order ? { id: `${order}`, order: sortKeyOfId(order) } : null,
});

function read(entries, asks = [], known = new Map()) {
  return eventsOf(entries, { people, startsAt: "", asks, known }).map(({ event }) => event);
}

test("a reply is bound to the newest ask before it, in the forge's order", () => {
  const entries = [
    comment(5, "operator", "approve", { pull: 9 }),
    comment(1, "operator", "too early"),
    comment(2, "bot", askBody(1)),
    comment(3, "operator", "approve"),
    comment(4, "bot", askBody(2)),
  ];
  expect(read(entries, [posted(1, 2), posted(2)]).map((event) => event.saw)).toEqual([
    null,
    { rev: 1, intact: true },
    { rev: 2, intact: true },
  ]);
});

test("a marker on somebody else's comment is no ask, and their words are no event", () => {
  const entries = [comment(1, "writer", askBody(1)), comment(2, "operator", "approve")];
  expect(read(entries, [posted(1)])).toMatchObject([{ operator: "lead", saw: null }]);
});

test.each([
  ["was edited and changed back", [comment(2, "bot", askBody(1), { edited: true })]],
  ["was changed within its first second", [comment(2, "bot", `${askBody(1)} and more`)]],
  ["lost its marker", [comment(2, "bot", "Plan (rev-1)")]],
  ["was deleted", []],
])("an ask that %s is not intact", (_how, ask) => {
  expect(read([...ask, comment(3, "operator", "approve")], [posted(1, 2)])[0].saw).toEqual({ rev: 1, intact: false });
});

test("an ask counts as edited once its own comment has changed, and not before its posting is recorded", () => {
  const entries = [
    comment(1, "bot", askBody(1)),
    comment(2, "bot", askBody(2), { edited: true }),
    comment(3, "bot", "Changed within its first second"),
    comment(4, "bot", askBody(4)),
  ];
  const asks = [posted(1, 1), posted(2, 2), posted(3, 3), posted(4), posted(5, 5)];
  expect(editedAsks(entries, { people, asks }).map(({ rev }) => rev)).toEqual([2, 3]);
});

test("an edited comment is never a message, and an edit that changes no text is nothing", () => {
  const edited = [comment(1, "operator", "approve", { edited: true })];
  expect(read(edited)).toMatchObject([{ type: "message.edited", known: false }]);
  expect(read(edited, [], new Map([["forge/1", { type: "message", text: "hmm" }]]))).toMatchObject([
    { type: "message.edited", known: true },
  ]);
  expect(read(edited, [], new Map([["forge/1", { type: "message", text: "approve" }]]))).toEqual([]);
});

test("a copy that a restore has forgotten is intact only if it repeats the ask word for word", () => {
  const sawUnder = (plan, note = "_Copy 2, which lead asked for. An answer to any copy counts._") => {
    const copy = withMarker("ask/1", `${note}\n\n${plan}`);
    const entries = [comment(1, "bot", askBody(1)), comment(2, "bot", copy), comment(3, "operator", "approve")];
    return read(entries, [posted(1, 1)]).map((event) => event.saw);
  };
  expect(sawUnder("Plan (rev-1)")).toEqual([{ rev: 1, intact: true }]);
  expect(sawUnder("Plan (rev-1)", "_Zweite Kopie._")).toEqual([{ rev: 1, intact: true }]);
  expect(sawUnder("Plan (rev-1)", "_Copy 2._\n\nAnd drop the tests.")).toEqual([{ rev: 1, intact: false }]);
  expect(sawUnder("Another plan (rev-1)")).toEqual([{ rev: 1, intact: false }]);
});

test("a message that is cut says by how much", () => {
  const [whole, long] = read([100_000, 100_007].map((length, id) => comment(id, "operator", "x".repeat(length))));
  expect([whole.text.length, whole.cut, long.cut]).toEqual([100_000, undefined, 7]);
});

test("all that operators wrote before the handover comes with it, and what cannot is counted", () => {
  const handedOver = (...before) => {
    const handover = comment(900, "operator", "", { kind: "assigned", assignee: "bot" });
    const context = { people, startsAt: handover.order, asks: [], known: new Map() };
    return eventsOf([...before, handover], context)[0].event;
  };
  const said = (count, text) => Array.from({ length: count }, (_, id) => comment(id, "operator", text(id)));
  const { earlier, earlierLeftOut } = handedOver(...said(70, String));
  expect([earlier.length, earlier[0], earlierLeftOut]).toEqual([70, "0", undefined]);
  expect(handedOver(comment(1, "operator", "changed", { edited: true })).earlierLeftOut).toBe(1);
  expect(handedOver(...said(23, () => "x".repeat(100_000))).earlierLeftOut).toBe(3);
});

test("a file with no words on a pull request is named, and answers no ask", async () => {
  const entries = [
    comment(1, "bot", askBody(1)),
    comment(2, "operator", "", { pull: 9 }),
    comment(3, "operator", "See this", { pull: 9 }),
    comment(4, "operator", " \n", { pull: 9 }),
    comment(5, "writer", "", { pull: 9 }),
    comment(6, "operator", "", { pull: 9, edited: true }),
    comment(7, "operator", ""),
  ];
  const remote = { listFiles: async ({ commentId }) => (commentId === "4" ? [] : [{ name: `${commentId}.png` }]) };
  const found = eventsOf(entries, { people, startsAt: "", asks: [posted(1, 1)], known: new Map() });
  expect((await withUnreadFiles(remote, found)).map(({ event }) => event)).toMatchObject([
    { type: "message", text: "", unreadFiles: ["2.png"], saw: null, source: { channel: "pull request", pull: 9 } },
    { type: "message", text: "See this", unreadFiles: ["3.png"], saw: { rev: 1, intact: true } },
  ]);
});
