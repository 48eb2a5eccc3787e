import { expect, test } from "vitest";
import { lfsKey } from "@forgehand/git";
import { SECRET } from "@forgehand/git/testing";
import { createSecretFinder } from "@forgehand/shared/text";
import { checkLfs } from "./lfs.ts";

test("a pointer passes only if the forge has its object, or the store has it without a secret", async () => {
  const files = ["made", "leaky", "reverted", "invented"].map((path) => ({ path, pointer: { oid: path, size: 1 } }));
  const stored = (oid, text) => ({ oid, size: 1, read: () => [Buffer.from(text)] });
  const objects = {
    stored: async () => [stored("made", "art"), stored("leaky", `key ${SECRET}`)],
    onForge: async () => new Set([lfsKey({ oid: "reverted", size: 1 })]),
  };

  expect(await checkLfs(files, objects, createSecretFinder([SECRET]))).toEqual([
    { path: "leaky", why: "holds a secret", allowable: false },
    { path: "invented", why: "is a Git LFS pointer without its content", allowable: false },
  ]);
});
