import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { allInOrder } from "./index.ts";

test("results keep their places", async () => {
  expect(await allInOrder([setImmediate("slow"), null, Promise.resolve(3)])).toEqual(["slow", null, 3]);
});

test("the error is the first in the list, and comes once every task is over", async () => {
  let isOver = false;
  const first = setImmediate().then(() => Promise.reject(new Error("first")));
  const last = first.catch(() => setImmediate()).then(() => (isOver = true));
  await expect(allInOrder([first, Promise.reject(new Error("sooner")), last])).rejects.toThrow("first");
  expect(isOver).toBe(true);
});
