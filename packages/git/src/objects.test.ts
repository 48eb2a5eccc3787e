import { expect, test } from "vitest";
import { readObjects } from "./objects.ts";
import { createRepository } from "./testing/index.ts";

const MIB = 1024 * 1024;

function stored(contents) {
  const { gitDir, sh } = createRepository();
  const ids = contents.map((content) => sh("git hash-object -w --stdin", content));
  async function read(wanted, maxMib) {
    const objects = new Map();
    for await (const [id, content] of readObjects(gitDir, wanted, maxMib)) objects.set(id, content);
    return objects;
  }
  return { ids, read };
}

test.each([10, MIB - 20, MIB + 1])("objects come whole and once, with one of %i bytes among them", async (size) => {
  const contents = [Buffer.from("3\nabc\n"), Buffer.alloc(0), Buffer.alloc(size, "1\n"), Buffer.from([0, 255, 10])];
  const { ids, read } = stored(contents);
  const objects = await read([...ids, ...ids], 2);
  expect([...objects.keys()]).toEqual(ids);
  expect(ids.map((id, index) => objects.get(id).equals(contents[index]))).toEqual([true, true, true, true]);
});

test("objects past the limit are refused, and a missing one is never passed over", async () => {
  const { ids, read } = stored([Buffer.from("small"), Buffer.alloc(MIB)]);
  await expect(read(ids, 1)).rejects.toMatchObject({ code: "too_large" });
  await expect(read([ids[0], "1".repeat(40)], 1)).rejects.toThrow();
});
