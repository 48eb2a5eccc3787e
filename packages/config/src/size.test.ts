import { expect, test } from "vitest";
import { changeSize, size, sizeText } from "./size.ts";

test.for([
  ["8GiB", 8 * 1024 ** 3, "8GiB"],
  ["512 MiB", 512 * 1024 ** 2, "512MiB"],
  ["1.5g", 1.5 * 1024 ** 3, "1.5GiB"],
  ["2GB", 2e9, "2GB"],
])("%s is a size", ([written, bytes, shown]) => {
  expect(size.parse(written)).toBe(bytes);
  expect(sizeText(bytes)).toBe(shown);
});

test.for(["8", "1MiB", "-1GiB", "GiB", "lots"])("%s is refused, with an example", (written) => {
  expect(size.safeParse(written).error.issues[0].message).toContain("such as 512MiB");
});

test("a change may be limited to less than a run's memory, but to no more than can be stored", () => {
  expect(["1MiB", "128MiB"].map((written) => changeSize.parse(written))).toEqual([1024 ** 2, 128 * 1024 ** 2]);
  expect(changeSize.safeParse("1GiB").error.issues[0].message).toContain("from 1MB to 128MiB");
});
