import type { Violation } from "@forgehand/shared/domain";
import { type LfsFile, parsePointer, type Pointing, readObjects } from "@forgehand/git";
import type { FindSecrets } from "@forgehand/shared/text";
import { type Change, type Entry, MODE } from "./changes.ts";
import { checkLfs, type LfsObjects } from "./lfs.ts";

const MAX_CONTENT_MIB = 256;

const isBlob = ({ mode }: { mode: string }) => ![MODE.absent, MODE.folder, MODE.submodule].includes(mode);

type Contents = { secrets: string[]; pointer: Pointing | null };

async function scan(cache: string, blobs: { id: string }[], findSecrets: FindSecrets): Promise<Map<string, Contents>> {
  const ids = blobs.map(({ id }) => id);
  const scanned = new Map<string, Contents>();
  for await (const [id, content] of readObjects(cache, ids, MAX_CONTENT_MIB)) {
    scanned.set(id, { secrets: findSecrets(content), pointer: parsePointer(content) });
  }
  return scanned;
}

/** What no `allow` lets through. `known` is what the forge has already, which pushing again cannot leak. */
export async function checkContent(
  cache: string,
  changes: Change[],
  known: Entry[],
  findSecrets: FindSecrets,
  lfs: LfsObjects,
) {
  const knownIds = new Set(known.map(({ id }) => id));
  const removedIds = new Set(changes.filter(({ mode }) => mode === MODE.absent).map(({ oldId }) => oldId));
  const isOnlyMoved = ({ id }: Change) => knownIds.has(id) && removedIds.has(id);
  const blobs = changes.filter((change) => isBlob(change) && !isOnlyMoved(change));
  const scanned = await scan(cache, blobs, findSecrets);
  const secretsOf = ({ id }: { id: string }) => scanned.get(id)?.secrets ?? [];

  const suspects = new Set(blobs.filter((blob) => secretsOf(blob).length > 0).map(({ rawPath }) => rawPath));
  const earlier = known.filter((entry) => isBlob(entry) && suspects.has(entry.rawPath));
  const scannedEarlier = await scan(cache, earlier, findSecrets);
  const held = new Set(
    earlier.flatMap(({ rawPath, id }) => scannedEarlier.get(id)?.secrets.map((it) => `${rawPath}\0${it}`) ?? []),
  );
  const heldAlready = (rawPath: string, secret: string) => held.has(`${rawPath}\0${secret}`);

  const violations: Violation[] = [];
  const refuse = ({ path }: Change, why: string) => violations.push({ path, why, allowable: false });
  const pointers: LfsFile[] = [];
  for (const blob of blobs) {
    if (secretsOf(blob).some((secret) => !heldAlready(blob.rawPath, secret))) refuse(blob, "holds a secret");
    const pointer = scanned.get(blob.id)?.pointer;
    if (pointer && !knownIds.has(blob.id)) pointers.push({ path: blob.path, pointer });
  }
  violations.push(...(await checkLfs(pointers, lfs, findSecrets)));

  const submodules = new Set(known.filter(({ mode }) => mode === MODE.submodule).map(({ rawPath }) => rawPath));
  const namedAlready = findSecrets(Buffer.from(known.map(({ rawPath }) => rawPath).join("\0"), "latin1"));
  for (const change of changes) {
    const { rawPath, path, mode } = change;
    if (mode === MODE.submodule && !submodules.has(rawPath)) refuse(change, "is a new submodule");
    else if (mode === MODE.submodule) violations.push({ path, why: "moves a submodule", allowable: true });

    const named = mode === MODE.absent ? [] : findSecrets(Buffer.from(rawPath, "latin1"));
    if (named.some((secret) => !namedAlready.includes(secret))) refuse(change, "has a secret in its name");
  }
  return violations;
}
