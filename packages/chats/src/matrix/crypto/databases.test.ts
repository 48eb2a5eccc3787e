import { expect, test } from "vitest";
import { createDatabases, deleteDatabases, readDatabases } from "./databases.ts";

test("databases come out as they went in, and are deleted though a connection is left open", async () => {
  const index = { name: "by_room", keyPath: "room", unique: false, multiEntry: false };
  const rows = [["key", { room: "a", pickle: new Uint8Array([1, 2]) }]];
  const tables = [{ name: "keys", keyPath: null, autoIncrement: false, indexes: [index], rows }];
  const databases = [{ name: "::crypto", version: 7, tables }];
  await createDatabases("one", databases);
  expect(await readDatabases("one")).toEqual(databases);
  expect(await readDatabases("two")).toEqual([]);

  await new Promise((resolve) => indexedDB.open("one::crypto").addEventListener("success", resolve));
  await deleteDatabases("one");
  expect(await readDatabases("one")).toEqual([]);
});
