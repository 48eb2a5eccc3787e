import { expect, test } from "vitest";
import { statusesOf } from "./statuses.ts";

const queued = (run, job = 0) => ["pending", "Waiting to run", run, job];
const running = (run, job = 0) => ["pending", "Has started running", run, job];
const failed = (run, job = 0) => ["failure", "Failing after 3s", run, job];
const passed = (run, job = 0) => ["success", "Successful in 3s", run, job];

function read(...history) {
  const rows = history.map(([status, description, run, job], id) => {
    return { id, context: "test", status, description, target_url: run ? `/a/b/actions/runs/${run}/jobs/${job}` : "" };
  });
  return statusesOf(rows, "https://git.example.org/a/b").map(({ name, state }) => `${name}: ${state}`);
}

test.each(["Has been cancelled", "Cancelled after 4s", "Canceled after 1m2s", "Canceling"])(
  "a job described as %s has not failed",
  (description) => expect(read(queued(1), ["failure", description, 1])).toEqual(["test: ended"]),
);

test("a failure that only mentions a cancellation is one", () => {
  expect(read(["failure", "test_cancel: Has been cancelled"])).toEqual(["test: failed"]);
});

test("two workflows' jobs of one name keep their own states and names, whichever ends last", () => {
  expect(read(queued(1), failed(1), running(2), passed(2))).toEqual(["test: failed", "test (2): ended"]);
  expect(read(queued(1), queued(2), failed(2), passed(1))).toEqual(["test (2): failed", "test: ended"]);
});

test("a rerun, a later run of the workflow and a status that is posted by hand each replace a failure", () => {
  expect(read(queued(1), failed(1), queued(1), passed(1))).toEqual(["test: ended"]);
  expect(read(queued(1), failed(1), queued(2), passed(2))).toEqual(["test: ended"]);
  expect(read(queued(1), failed(1), ["success", ""])).toEqual(["test: ended"]);
});

test("a rerun under a new job id, as from Gitea 1.27, replaces the attempt before it and no other job", () => {
  const first = [queued(1, 70), running(1, 70), failed(1, 70)];
  expect(read(...first, queued(1, 71))).toEqual(["test: pending"]);
  expect(read(...first, queued(1, 71), running(1, 71), passed(1, 71))).toEqual(["test: ended"]);
  // The rerun of another job copies this one's result.
  expect(read(...first, failed(1, 71))).toEqual(["test: failed"]);

  const namesakes = [queued(1, 70), queued(1, 71), failed(1, 70), failed(1, 71)];
  expect(read(...namesakes, failed(1, 72), queued(1, 73), passed(1, 73))).toEqual(["test: failed", "test (2): ended"]);
  const workflows = [queued(1, 70), queued(2, 71), failed(1, 70), failed(2, 71)];
  expect(read(...workflows, queued(2, 72), passed(2, 72))).toEqual(["test: failed", "test (2): ended"]);
});

test("where links give a job's place, a namesake in the same run hides no failure", () => {
  expect(read(queued(1, 0), failed(1, 0), running(1, 1), passed(1, 1))).toEqual(["test: failed", "test (2): ended"]);
});

test("a status keeps neither an endless name nor a link that is no web address", () => {
  const row = { id: 1, context: "x".repeat(9_000), status: "failure", description: "", target_url: "javascript:x" };
  const statuses = statusesOf([row, { ...row, id: 2, context: `${row.context}y` }], "https://git.example.org/a/b");
  expect(statuses).toMatchObject([
    { name: "x".repeat(190), url: null },
    { name: `${"x".repeat(190)} (2)`, url: null },
  ]);
});
