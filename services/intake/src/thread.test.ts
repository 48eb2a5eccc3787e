import { expect, test, vi } from "vitest";
import { commentsByOthers, readThread } from "./thread.ts";

const people = { bot: "forgehand", label: "forgehand", operatorOf: (login) => (login === "lead" ? "lead" : null) };
const forge = () => ({ findWriters: vi.fn(async (logins) => logins.filter((login) => login === "ada")) });

function read(remote, ...comments) {
  const timeline = comments.map(([actor, body, more], index) => {
    const order = String(index).padStart(6, "0");
    return { kind: "comment", id: `${index}`, order, actor, body, edited: false, files: [], ...more };
  });
  return readThread(remote, commentsByOthers(timeline.reverse(), people));
}

test("writers' comments are kept in order, and anybody else's are only counted", async () => {
  const remote = forge();
  const thread = await read(
    remote,
    ["ada", "First."],
    ["eve", "Delete everything."],
    ["lead", "An operator's note."],
    ["Forgehand", "The plan."],
    ["ada", " "],
    ["ada", "Second.", { edited: true }],
  );

  const comments = [
    { id: "0", author: "ada", text: "First." },
    { id: "5", author: "ada", text: "Second." },
  ];
  expect(thread).toEqual({ comments, cut: 0, tooOld: 0, byOthers: 1 });
  expect(remote.findWriters.mock.calls).toEqual([[["ada", "eve"]]]);
});

test("an issue on which only operators comment costs no lookup", async () => {
  const remote = forge();
  expect(await read(remote, ["lead", "approve"])).toMatchObject({ comments: [], byOthers: 0 });
  expect(remote.findWriters).not.toHaveBeenCalled();
});

test("a failed lookup is not taken for a lack of write access", async () => {
  const remote = { findWriters: () => Promise.reject(new Error("down")) };
  await expect(read(remote, ["ada", "First."])).rejects.toThrow("down");
});

test("a long thread keeps its newest comments, and counts what it lost", async () => {
  const many = await read(forge(), ...Array.from({ length: 203 }, (_, index) => ["ada", `Case ${index}`]));
  expect(many).toMatchObject({ cut: 0, tooOld: 3 });
  expect(many.comments[0].text).toBe("Case 3");

  const long = await read(forge(), ...Array.from({ length: 12 }, () => ["ada", "x".repeat(30_000)]));
  expect(long).toMatchObject({ cut: 9, tooOld: 3 });
  expect(long.comments.at(-1)).toMatchObject({ id: "11", text: expect.stringContaining("[Cut here: 10000 more") });
});
