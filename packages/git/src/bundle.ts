// Commits travel between a VM, the store and a cache as git bundles: a header of refs, an empty line, and a pack.
import type { Work } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { type Range, revisionsOf } from "./commits.ts";
import { formatOf } from "./format.ts";
import { gitBytes } from "./objects.ts";
import { askGit, git } from "./run-git.ts";

const WORK_REF = "refs/forgehand/work";

const SIGNATURES = { sha1: "# v2 git bundle", sha256: "# v3 git bundle\n@object-format=sha256" };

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
export async function importBundle(
  cache: string,
  bundle: Uint8Array,
  { base, head }: Pick<Work, "base" | "head">,
): Promise<void> {
  if ((await tryImport(cache, bundle, base, head)) === null) return;
  // To refuse a bundle is to give up its work, so first make sure that the cache is not to blame.
  await git(cache, ["rev-list", "--quiet", "--objects", base]);
  const complaint = await tryImport(cache, bundle, base, head);
  if (complaint !== null) throw unusable(complaint);
}

/** What git has against the bundle, if anything. */
async function tryImport(cache: string, bundle: Uint8Array, base: string, head: string): Promise<string | null> {
  async function complaintOf(args: string[], input?: Uint8Array): Promise<string | null> {
    const result = await askGit(cache, args, { input });
    return result.ok ? null : result.stderr.trim().slice(-300);
  }
  const pack = bundle.subarray(headerEnd(bundle) + 2);
  const damage = await complaintOf(["index-pack", "--stdin", "--fix-thin", "--strict"], pack);
  if (damage !== null) return damage;
  const [gap, unrelated] = await Promise.all([
    complaintOf(["rev-list", "--quiet", "--objects", "--end-of-options", `${head}^{commit}`, `^${base}`]),
    complaintOf(["merge-base", "--is-ancestor", "--end-of-options", base, head]),
  ]);
  return gap ?? (unrelated === null ? null : "they do not build on the base commit");
}
