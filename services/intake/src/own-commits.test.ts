import { expect, test } from "vitest";
import { hasPersonsCommit } from "./own-commits.ts";

const chain = (...ids: string[]) => ids.map((id, index) => ({ id, parents: [ids[index - 1] ?? "base"], message: "" }));
const work = (head: string, onto?: string) => ({ base: "base", head, changed: true, onto });

test("commits are Forgehand's only if it pushed them", () => {
  expect(hasPersonsCommit(chain("a", "b", "fix"), [work("b"), work("fix", "b")])).toBe(false);
  expect(hasPersonsCommit(chain("a", "theirs"), [work("a")])).toBe(true);
  expect(hasPersonsCommit(chain("a", "theirs", "fix"), [work("a"), work("fix", "theirs")])).toBe(true);
  expect(hasPersonsCommit(chain("amended"), [work("a")])).toBe(true);
  expect(hasPersonsCommit(chain("a"), [])).toBeNull();
  expect(hasPersonsCommit([], [work("a")])).toBeNull();
});
