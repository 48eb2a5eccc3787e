import type { Diff, FileDiff, Work } from "@forgehand/shared/domain";
import { gitFault } from "./run-git.ts";
import { execGit } from "./spawn-git.ts";

const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
const MAX_FILES = 500;
const MAX_PATCH_LENGTH = 100_000;
const MAX_TOTAL_LENGTH = 500_000;
/** Git treats a larger file as binary, so one generated file cannot use up the output. */
const SMALL_FILES = ["-c", "core.bigFileThreshold=1m"];

/** A record of `--numstat -z`. A rename has an empty path, and then its two names. */
const COUNTS = /([\d-]+)\t([\d-]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/gy;
const NAMING_LINE = /^(?:diff --git|index|similarity index|rename from|rename to|---|\+\+\+) /;

/** One for each file. Git writes a change of type, such as from a file to a link, as two with the same first line. */
function splitPatches(text: string): string[] {
  const patches = new Map<string, string>();
  for (const part of text.split(/(?<=\n)(?=diff --git )/)) {
    const lines = part.split("\n");
    const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
    const kept = lines.filter((line, index) => (firstHunk >= 0 && index > firstHunk) || !NAMING_LINE.test(line));
    const [heading = ""] = lines;
    patches.set(heading, (patches.get(heading) ?? "") + kept.join("\n"));
  }
  return [...patches.values()];
}

/** A change for people to read. A patch is whole or left out, so that no secret in it is cut in half. */
export async function readDiff(cache: string, { base, head }: Pick<Work, "base" | "head">): Promise<Diff> {
  const args = ["diff-tree", "-r", "-z", "--numstat", "--patch", "--find-renames", "--end-of-options", base, head];
  const { error, stdout, stderr } = await execGit(cache, [...SMALL_FILES, ...args], {}, MAX_OUTPUT_BYTES);
  const isCut = error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER";
  if (error && !isCut) throw gitFault(args, { stderr });

  const output = stdout.toString();
  const records = [...output.matchAll(COUNTS)];
  const patchesAt = records.reduce((length, [record]) => length + record.length, 1);
  const patches = splitPatches(output.slice(patchesAt));
  if (isCut) patches.pop();

  let room = MAX_TOTAL_LENGTH;
  const files = records.slice(0, MAX_FILES).map(([, added, removed, renamedFrom, path = ""], index): FileDiff => {
    const patch = patches[index];
    const fits = patch !== undefined && patch.length <= Math.min(room, MAX_PATCH_LENGTH);
    if (fits) room -= patch.length;
    const lines = added === "-" ? null : { added: Number(added), removed: Number(removed) };
    return { path, renamedFrom: renamedFrom ?? null, lines, patch: fits ? patch : null };
  });
  return { base, head, files, moreFiles: records.length - files.length };
}
