import { expect, test } from "vitest";
import { seal, unseal } from "./seal.ts";

test("sealed keys open only whole, with their secret, and for their device", () => {
  const keys = { pickle: "private key", seen: new Map([["a", "b"]]) };
  const sealed = seal(keys, "secret", "device");
  expect(Buffer.from(sealed).includes("private key")).toBe(false);
  expect(seal(keys, "secret", "device")).not.toEqual(sealed);
  expect(unseal(sealed, ["other", "secret"], "device")).toEqual(keys);

  expect(unseal(sealed, ["other"], "device")).toBeNull();
  expect(unseal(sealed, ["secret"], "another device")).toBeNull();
  expect(unseal(sealed.subarray(0, 10), ["secret"], "device")).toBeNull();
  sealed[50] ^= 1;
  expect(unseal(sealed, ["secret"], "device")).toBeNull();
});
