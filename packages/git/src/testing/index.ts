import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const SECRET = "test-only-s3cret/value";
/** The same as the repository's own author. */
export const BOT = { name: "Agent", email: "agent@example.org", key: null };

const PRELUDE = `set -e
put() { mkdir -p "$(dirname "$1")"; printf '%s\\n' "\${2:-text}" >>"$1"; }
save() { git add -A; git commit -q --allow-empty -m "\${1:-Change}"; }
`;

/** A real repository, shaped by shell scripts. `put PATH [LINE]` appends to a file, and `save [MESSAGE]` commits. */
export function createRepository(format = "sha1") {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-git-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const people = ["AUTHOR", "COMMITTER"].flatMap((who) => [
    [`GIT_${who}_NAME`, "Agent"],
    [`GIT_${who}_EMAIL`, "agent@example.org"],
  ]);
  const env = {
    ...Object.fromEntries(people),
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    SECRET,
  };
  const sh = (script: string, input?: Buffer) =>
    execFileSync("sh", ["-c", PRELUDE + script], { cwd: folder, env, input, stdio: "pipe" })
      .toString()
      .trim();
  sh(`git init -q -b main --template= --object-format=${format}`);
  return {
    gitDir: join(folder, ".git"),
    sh,
    headAfter: (script: string) => sh(`{ ${script}\n} >&2; git rev-parse HEAD`),
  };
}
