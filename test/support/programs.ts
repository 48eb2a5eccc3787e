import { spawnSync } from "node:child_process";
import { describe, test } from "vitest";

/** A program's path, or "". A daemon's folder need not be on an ordinary user's PATH. */
export function findProgram(program) {
  const script = 'PATH=$PATH:/usr/sbin:/usr/local/sbin; command -v "$0"';
  return spawnSync("sh", ["-c", script, program], { encoding: "utf8" }).stdout.trim();
}

/** `describe` for a suite that needs system programs. Without one the suite is skipped, or under CI=true fails. */
export function suiteNeeding(...programs) {
  const program = programs.find((name) => !findProgram(name));
  return program ? suiteLacking(`${program} is not on PATH`) : describe;
}

/** The same, for a suite that needs SHA-256 repositories on Gitea. Put it in one that is tagged `sha256`. */
export function suiteNeedingSha256() {
  const { stdout } = spawnSync(process.env.TEST_GITEA_GIT ?? "git", ["--version"], { encoding: "utf8" });
  const isRecent = stdout.localeCompare("git version 2.42", "en", { numeric: true }) >= 0;
  return isRecent ? describe : suiteLacking("Gitea's git is older than 2.42, and TEST_GITEA_GIT names no newer one");
}

function suiteLacking(reason) {
  return (name, body) => {
    if (process.env.CI === "true") {
      test(name, () => {
        throw new Error(`${reason}, and CI must run every suite.`);
      });
    } else {
      process.stderr.write(`Skipped "${name}": ${reason}.\n`);
      describe.skipIf(true)(name, body);
    }
  };
}
