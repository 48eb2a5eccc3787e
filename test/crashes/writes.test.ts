import { expect, test } from "vitest";
import * as schemas from "../../packages/shared/src/domain/effect.ts";
import { openLedger } from "./ledger.ts";
import { EFFECTS } from "./writes.ts";

const typesOf = (schema) => schema.options?.flatMap(typesOf) ?? schema.shape?.type?.value ?? [];
const typesIn = (...some) => [...new Set(some.flatMap(typesOf))].sort();
const listedFor = (place) => Object.keys(EFFECTS).filter((type) => place in EFFECTS[type]);

test("the crash matrix lists every type of effect, and no other", () => {
  expect(Object.keys(EFFECTS).sort()).toEqual(typesIn(...Object.values(schemas)));
});

test("it lists each effect wherever that can be sent", () => {
  expect(listedFor("forge")).toEqual(expect.arrayContaining(typesIn(schemas.ForgeEffect)));
  expect(listedFor("chat").sort()).toEqual(typesIn(schemas.SpokenEffect, schemas.RoomEffect));
  expect(listedFor("vm").sort()).toEqual(typesIn(schemas.VmEffect));
  expect(new Set(["forge", "chat", "vm"].flatMap(listedFor))).toEqual(new Set(Object.keys(EFFECTS)));
});

test("a listed point is owed a kill on each side, and any other is reported", () => {
  const ledger = openLedger(["met often", "met once", "never met"]);
  expect([1, 2, 3].map(() => ledger.claim("met often"))).toEqual(["before", "after", undefined]);
  ledger.claim("met once");
  expect(ledger.claim("new")).toBeUndefined();
  expect(ledger.gaps()).toEqual({ owed: ["after met once", "before never met", "after never met"], unlisted: ["new"] });
});
