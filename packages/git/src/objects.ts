import { Fault } from "@forgehand/shared/fault";
import { checkForDamage, discardDamaged } from "./damage.ts";
import { gitFault } from "./run-git.ts";
import { execGit } from "./spawn-git.ts";

const MIB = 1024 * 1024;
const MAX_OUTPUT_MIB = 128;
const BATCH_BYTES = 16 * MIB;
const SMALL_BYTES = MIB;
const MAX_SMALL_OBJECTS = 1_000;

/** As `git`, for output that is not text. Throws `too_large` rather than give a part of it. */
export async function gitBytes(gitDir: string, args: string[], input = "", maxMib = MAX_OUTPUT_MIB): Promise<Buffer> {
  const { error, stdout, stderr } = await execGit(gitDir, args, { input: Buffer.from(input) }, maxMib * MIB);
  await checkForDamage(gitDir, stderr, [...args, input]);
  if (!error) return stdout;
  if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
    throw new Fault("too_large", `more than ${maxMib} MiB in one piece`);
  throw gitFault(args, { stderr });
}

type Sized = { id: string; size: number };

const linesOf = (ids: string[]) => ids.map((id) => `${id}\n`).join("");

async function sizesOf(cache: string, ids: string[]): Promise<Sized[]> {
  const listed = await gitBytes(cache, ["cat-file", "--batch-check=%(objectsize)"], linesOf(ids));
  const lines = listed.toString().split("\n");
  const missing = ids.find((_, index) => !/^\d+$/.test(lines[index] ?? ""));
  if (!missing) return ids.map((id, index) => ({ id, size: Number(lines[index]) }));
  // The ids were read from this cache's own commits and trees.
  await discardDamaged(cache, `no object ${missing}`);
  throw new Fault("git_failed", `git has no object ${missing}.`, { transient: true });
}

function inBatches(objects: Sized[]): Sized[][] {
  const batches: Sized[][] = [];
  let room = -1;
  for (const object of objects) {
    if (object.size > room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(object);
    room -= object.size;
  }
  return batches;
}

/** Most reads are small, and need no process to ask for sizes first. Null if this one is not, or if anything is amiss. */
async function readSmall(cache: string, ids: string[], maxBytes: number): Promise<[string, Buffer][] | null> {
  if (ids.length > MAX_SMALL_OBJECTS) return null;
  const input = Buffer.from(linesOf(ids));
  const { error, stdout, stderr } = await execGit(cache, ["cat-file", "--batch=%(objectsize)"], { input }, maxBytes);
  if (error || stderr) return null;
  const objects: [string, Buffer][] = [];
  let at = 0;
  for (const id of ids) {
    const start = stdout.indexOf("\n", at) + 1;
    const size = stdout.toString("latin1", at, start - 1);
    if (!/^\d+$/.test(size)) return null;
    objects.push([id, stdout.subarray(start, start + Number(size))]);
    at = start + Number(size) + 1;
  }
  return at === stdout.length ? objects : null;
}

/** Each distinct object's id and content, a few in memory at a time. Throws `too_large` before giving any. */
export async function* readObjects(cache: string, ids: string[], maxMib: number): AsyncGenerator<[string, Buffer]> {
  if (ids.length === 0) return;
  const distinct = [...new Set(ids)];
  const small = await readSmall(cache, distinct, Math.min(SMALL_BYTES, maxMib * MIB));
  if (small) return yield* small;

  const objects = await sizesOf(cache, distinct);
  if (objects.reduce((sum, { size }) => sum + size, 0) > maxMib * MIB)
    throw new Fault("too_large", `more than ${maxMib} MiB of content`);
  for (const batch of inBatches(objects)) {
    const output = await gitBytes(cache, ["cat-file", "--batch"], linesOf(batch.map(({ id }) => id)));
    let at = 0;
    for (const { id, size } of batch) {
      const start = output.indexOf("\n", at) + 1;
      yield [id, output.subarray(start, start + size)];
      at = start + size + 1;
    }
  }
}
