// Commits travel between a VM, the store and a cache as git bundles: a header of refs, an empty line, and a pack.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Work } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { type Range, revisionsOf } from "./commits.ts";
import { formatOf } from "./format.ts";
import { gitBytes } from "./objects.ts";
import { askGit, git } from "./run-git.ts";
import type { GitResult } from "./spawn-git.ts";

const WORK_REF = "refs/forgehand/work";

const SIGNATURES = { sha1: "# v2 git bundle", sha256: "# v3 git bundle\n@object-format=sha256" };

const MAX_REMEMBERED = 200;

type Imported = Pick<Work, "base" | "head">;

/** The pack that each of this process's latest imports made, once it had passed every check. */
const packs = new Map<string, string>();
const keyOf = (cache: string, { base, head }: Imported) => `${cache} ${base} ${head}`;

/**
 * True if this process has imported and checked that very work, so that the cache has it and its base. An id stands for
 * its content, so a second check could find nothing new. A cache that was deleted or repacked has lost the pack.
 */
export function isImported(cache: string, work: Imported): boolean {
  const pack = packs.get(keyOf(cache, work));
  return pack !== undefined && existsSync(pack);
}

/** `said` is the output of `index-pack`, which begins with the pack's name. */
function remember(cache: string, work: Imported, said: string): void {
  const name = /^pack\t([0-9a-f]+)/.exec(said)?.[1];
  if (name) packs.set(keyOf(cache, work), join(cache, "objects", "pack", `pack-${name}.pack`));
  const [oldest] = packs.keys();
  if (oldest && packs.size > MAX_REMEMBERED) packs.delete(oldest);
}

const unusable = (why: string) => new Fault("bad_bundle", `The agent's commits cannot be used: ${why}.`);

/** -1 for what is no bundle. */
const headerEnd = (bundle: Uint8Array) =>
  Buffer.from(bundle.buffer, bundle.byteOffset, bundle.length).indexOf("\n\nPACK");

/** A bundle of a range, in the form that a run leaves. */
export async function bundleOf(cache: string, range: Range): Promise<Buffer> {
  const signature = SIGNATURES[formatOf(range.head)];
  const header = [signature, ...range.not.map((commit) => `-${commit}`), `${range.head} ${WORK_REF}`];
  const args = ["pack-objects", "--revs", "--thin", "--stdout", "--quiet", "--delta-base-offset"];
  const pack = await gitBytes(cache, args, `${revisionsOf(range).join("\n")}\n`);
  return Buffer.concat([Buffer.from(`${header.join("\n")}\n\n`), pack]);
}

/** The commit that a bundle claims to hold. Throws `bad_bundle`. */
export function headOfBundle(bundle: Buffer): string {
  const header = bundle.toString("latin1", 0, Math.max(headerEnd(bundle), 0));
  const head = new RegExp(`^([0-9a-f]{40}|[0-9a-f]{64}) ${WORK_REF}$`, "m").exec(header)?.[1];
  if (!head) throw unusable("they did not come as a git bundle");
  return head;
}

/**
 * Adds a bundle's commits to a cache that has their base. The bundle comes from an agent's machine, so its objects are
 * checked and its refs ignored. (`git bundle verify` passes a truncated bundle.)
 */
export async function importBundle(cache: string, bundle: Uint8Array, { base, head }: Imported): Promise<void> {
  if ((await tryImport(cache, bundle, base, head)) === null) return;
  // To refuse a bundle is to give up its work, so first make sure that the cache is not to blame.
  await git(cache, ["rev-list", "--quiet", "--objects", base]);
  const complaint = await tryImport(cache, bundle, base, head);
  if (complaint !== null) throw unusable(complaint);
}

/** What git has against the bundle, if anything. */
async function tryImport(cache: string, bundle: Uint8Array, base: string, head: string): Promise<string | null> {
  const complaintIn = ({ stderr }: GitResult) => stderr.trim().slice(-300);
  const input = bundle.subarray(headerEnd(bundle) + 2);
  const indexed = await askGit(cache, ["index-pack", "--stdin", "--fix-thin", "--strict"], { input });
  if (!indexed.ok) return complaintIn(indexed);
  const [whole, related] = await Promise.all([
    askGit(cache, ["rev-list", "--quiet", "--objects", "--end-of-options", `${head}^{commit}`, `^${base}`]),
    askGit(cache, ["merge-base", "--is-ancestor", "--end-of-options", base, head]),
  ]);
  if (!whole.ok) return complaintIn(whole);
  if (!related.ok) return "they do not build on the base commit";
  remember(cache, { base, head }, indexed.stdout);
  return null;
}
