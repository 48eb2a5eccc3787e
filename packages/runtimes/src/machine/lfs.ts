import { type LfsContent, lfsKey, type LfsPointer } from "@forgehand/git";
import { callScript, type Machine } from "./machine.ts";

const DEADLINE_MS = 60 * 60_000;
const LINE_BYTES = 81;

/**
 * `shared` are the base's objects, for the project's cache. `own` are the item's, which no other item may see.
 * Those `ofSubmodules` are kept apart, so that a copy of one in the project's own files counts as a new object.
 */
export type LfsSupply = { shared: LfsContent[]; own: LfsContent[]; ofSubmodules: LfsContent[] };

/** Sends only what the machine lacks. `box` is the run's draft. */
export async function supplyLfs(machine: Machine, supply: LfsSupply, cache: string, box: string) {
  const cached = { [`${cache}/objects/lfs`]: supply.shared, [`${cache}/objects/lfs/submodules`]: supply.ofSubmodules };
  for (const [folder, objects] of Object.entries(cached))
    await fill(machine, folder, await lackedIn(machine, folder, objects));
  await fill(machine, `${box}/given/objects/lfs`, supply.own);
}

const lineOf = (pointer: LfsPointer) => Buffer.from(`${lfsKey(pointer)}\n`);

export async function lfsMadeIn(machine: Machine, runFolder: string, pointers: LfsPointer[]): Promise<LfsPointer[]> {
  if (pointers.length === 0) return [];
  const limits = { input: pointers.map(lineOf), outputBytes: pointers.length * LINE_BYTES };
  const made = new Set((await callScript(machine, "lfs-made", [runFolder], limits)).toString().split("\n"));
  return pointers.filter((pointer) => made.has(lfsKey(pointer)));
}

async function lackedIn(machine: Machine, folder: string, objects: LfsContent[]): Promise<LfsContent[]> {
  if (objects.length === 0) return [];
  const limits = { input: objects.map(lineOf), outputBytes: objects.length * LINE_BYTES };
  const lacked = new Set((await callScript(machine, "lfs-lacks", [folder], limits)).toString().split("\n"));
  return objects.filter(({ oid }) => lacked.has(oid));
}

async function fill(machine: Machine, folder: string, objects: LfsContent[]): Promise<void> {
  async function* input() {
    for (const object of objects) {
      yield lineOf(object);
      yield* object.read();
    }
  }
  if (objects.length > 0) await callScript(machine, "lfs-fill", [folder], { input: input(), deadlineMs: DEADLINE_MS });
}
