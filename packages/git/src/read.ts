import { spawn } from "node:child_process";
import { checkForDamage } from "./damage.ts";
import { askGit, gitFault, tryGit } from "./run-git.ts";
import { GIT_DEADLINE_MS, gitEnvironment } from "./spawn-git.ts";

/** Otherwise git keeps all of a pack mapped as it copies it, and is as large as the history. */
const SMALL_WINDOWS = ["-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=64m"];

export async function hasCommit(cache: string, commit: string): Promise<boolean> {
  const args = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${commit}^{commit}`];
  return (await askGit(cache, args)).ok;
}

/** A file's text at a commit, following links that stay within the tree. Null if there is no such file. */
export async function readFileAt(cache: string, commit: string, path: string): Promise<string | null> {
  const input = Buffer.from(`${commit}:${path}\n`);
  const { ok, stdout } = await tryGit(cache, ["cat-file", "--batch", "--follow-symlinks"], { input });
  const header = /^[0-9a-f]+ blob \d+\n/.exec(stdout)?.[0];
  return ok && header ? stdout.slice(header.length, -1) : null;
}

/** A pack with a commit and its history, less that of `without`. It comes in pieces, so that a repository of any size fits in memory. */
export function packOf(cache: string, commit: string, without: string[]): AsyncGenerator<Uint8Array> {
  const args = ["pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset"];
  return streamGit(cache, args, commit, `${[commit, ...without.map((other) => `^${other}`)].join("\n")}\n`);
}

/** The lines of `ls-tree -r`, a few at a time, since a tree may have millions. A character stands for one byte. */
export async function* listTree(cache: string, commit: string, options: string[] = []): AsyncGenerator<string[]> {
  let rest = "";
  for await (const piece of streamGit(cache, ["ls-tree", "-r", "-z", ...options, commit], commit, "")) {
    const lines = (rest + piece.toString("latin1")).split("\0");
    rest = lines.pop() ?? "";
    yield lines;
  }
}

/** `commit` is where to look for damage if git complains. */
async function* streamGit(cache: string, args: string[], commit: string, input: string): AsyncGenerator<Buffer> {
  const child = spawn("git", [...SMALL_WINDOWS, ...args], { env: gitEnvironment(cache), timeout: GIT_DEADLINE_MS });
  let stderr = "";
  child.stderr.on("data", (piece: Buffer) => (stderr = (stderr + piece.toString()).slice(-2_000)));
  const succeeded = new Promise<boolean>((resolve) => {
    child.on("error", () => resolve(false)).on("close", (code) => resolve(code === 0));
  });
  child.stdin.on("error", () => {}).end(input);
  try {
    yield* child.stdout;
    const ok = await succeeded;
    await checkForDamage(cache, stderr, [commit]);
    if (!ok) throw gitFault(args, { stderr });
  } finally {
    child.kill();
  }
}
