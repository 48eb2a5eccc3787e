import { expect, test } from "vitest";
import { Fault } from "@forgehand/shared/fault";
import { giteaHistory } from "./history.ts";

/** Each is a commit's id and then its parents'. */
const commits = (...lines) =>
  lines.map((line) => line.split(" ")).map(([id, ...parents]) => ({ id, parents, message: "" }));

/** Gitea lists only the commit "own". */
async function mergedBy(merge, readHistory) {
  const history = giteaHistory({
    find: async () => ({ title: "", base: { ref: "main" }, merge_commit_sha: merge }),
    list: async (path) => (path === "/commits" ? readHistory() : commits("own root")),
  });
  return (await history.findMerge(1)).commits.map(({ id }) => id).join(" ");
}

test.each([
  ["a merge of what is listed", ["merge base own"], "own"],
  ["a merge just after a push", ["merge base second", "second first", "first own"], "second first own"],
  ["a merge just after an update from the base", ["merge base update", "update own base"], "update own"],
  ["a fast-forward to what is listed", [], "own"],
  ["a fast-forward just after a push", ["late own"], "late own"],
  ["a squash", ["squash base"], "own"],
  ["a rebase with a merge commit", ["merge base copy", "copy base"], "own"],
])("the commits of %s", async (_, newest, expected) => {
  const history = commits(...newest, "own root", "base root", "root");
  expect(await mergedBy(history[0].id, () => history)).toBe(expected);
});

test("a merge commit that is gone leaves the listed commits, and a failed reading is thrown", async () => {
  const failing = (code) => () => Promise.reject(new Fault(code, "No."));
  expect(await mergedBy("merge", failing("forge_not_found"))).toBe("own");
  await expect(mergedBy("merge", failing("forge_uncertain"))).rejects.toThrow("No.");
});
