import { cut } from "@forgehand/shared/text";
import { Fault } from "@forgehand/shared/fault";
import { gitFault, tryGit } from "@forgehand/git";
import type { Origin } from "../job/commits.ts";

const MAX_PATH_SHOWN = 200;

/** Throws `unworkable` if the base commit needs more than git's own objects, which are all that reach a VM. */
export async function requireWorkable({ cache, base }: Pick<Origin, "cache" | "base">): Promise<void> {
  const attributes = await findLfsRule(cache, base);
  if (attributes) {
    throw new Fault(
      "unworkable",
      `The repository uses Git LFS (see ${shown(attributes)}), which Forgehand does not support.`,
      {
        remedy: "Move those files out of LFS and remove the filter=lfs rules, or use a base branch without them.",
      },
    );
  }
}

async function findLfsRule(cache: string, commit: string): Promise<string | undefined> {
  const rule = "^[[:space:]]*[^#[:space:]].*[[:space:]]filter=lfs([[:space:]]|$)";
  const args = ["grep", "-l", "-z", "-E", "-e", rule, commit, "--", ":(glob)**/.gitattributes"];
  const result = await tryGit(cache, args);
  if (result.systemError) throw gitFault(args, result);
  return result.ok ? result.stdout.split("\0")[0]?.slice(commit.length + 1) : undefined;
}

const shown = (path: string) => JSON.stringify(cut(path, MAX_PATH_SHOWN));
