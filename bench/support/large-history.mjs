import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";

const FILES_IN_FOLDER = 100;
const BLOB_BYTES = 1e6;

function* commit(number, files) {
  yield `commit refs/heads/main\ncommitter Bench <bench@example.invalid> ${1.7e9 + number} +0000\ndata 7\nChange\n`;
  for (const [path, content] of files) {
    yield `M 100644 inline ${path}\ndata ${content.length}\n`;
    yield content;
  }
}

function* sources(count) {
  for (let file = 0; file < count; file++)
    yield [`src/${Math.floor(file / FILES_IN_FOLDER)}/${file}.js`, `export const value = ${file};\n`.repeat(20)];
}

/** Random bytes neither compress nor make deltas, so the history is as large on the wire as it is here. */
function* history({ files, bytes }) {
  yield* commit(0, sources(files));
  for (let number = 1; number <= bytes / BLOB_BYTES; number++)
    yield* commit(number, [["asset.bin", randomBytes(BLOB_BYTES)]]);
}

/** Makes a bare repository with that many files, and with that many bytes in the old versions of one more. */
export async function writeLargeHistory(gitDir, wanted) {
  execFileSync("git", ["init", "--quiet", "--bare", gitDir]);
  const args = ["--git-dir", gitDir, "-c", "core.compression=0", "fast-import", "--quiet", "--depth=0"];
  const git = spawn("git", args, { stdio: ["pipe", "ignore", "inherit"] });
  const [[code]] = await Promise.all([once(git, "exit"), pipeline(history(wanted), git.stdin)]);
  if (code !== 0) throw new Error(`git fast-import exited with ${code}.`);
}
