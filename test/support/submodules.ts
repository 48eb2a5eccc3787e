import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { inject } from "vitest";
import { uploadLfs } from "../../packages/git/src/lfs/upload.ts";
import { remoteEnvironment } from "../../packages/git/src/remote.ts";

/** Adds a commit to `main`, or to a new branch, and gives its id. `links` are `[path, url, commit]`. */
export async function commitTo(folder, remote, { files = {}, links = [], branch = "main" }) {
  const script = [
    'set -e; git clone -q "$URL" .',
    ...Object.entries(files).map(([path, text]) => `echo '${text}' >'${path}'; git add '${path}'`),
    ...links.flatMap(([path, url, commit]) => [
      `git update-index --add --cacheinfo '160000,${commit},${path}'`,
      ...Object.entries(url ? { path, url } : {}).map(
        ([key, value]) => `git config -f .gitmodules 'submodule.${path}.${key}' '${value}'; git add .gitmodules`,
      ),
    ]),
    "git -c user.name=Tester -c user.email=tester@example.invalid commit -q --allow-empty -m Change",
    `git push -q origin HEAD:refs/heads/${branch}; git rev-parse HEAD`,
  ].join("\n");
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_NOSYSTEM: "1",
    URL: remote.url,
    ...remoteEnvironment({ caFile: null, ...remote }),
  };
  const { stdout } = await promisify(execFile)("sh", ["-c", script], { cwd: mkdtempSync(join(folder, "clone-")), env });
  return stdout.trim();
}

export const LFS_RULE = { ".gitattributes": "*.bin filter=lfs -text" };

const objectOf = (text) => ({ oid: createHash("sha256").update(text).digest("hex"), size: text.length });
export const pointerTo = (text) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${objectOf(text).oid}\nsize ${text.length}`;

/** A new private repository. The first in a world is its project's. */
export async function onGitea(world, options = {}) {
  const { fullName } = await world.createRepository({ private: true, ...options });
  const url = `${inject("gitea").url}/${fullName}.git`;
  const remote = { url, authorization: `token ${inject("accounts").operator.token}` };
  return {
    fullName,
    url,
    relative: `../${fullName.split("/")[1]}.git`,
    commit: (change) => commitTo(world.folder, remote, change),
    upload: (text) => uploadLfs({ ...remote, caFile: null }, [{ ...objectOf(text), read: () => [Buffer.from(text)] }]),
  };
}
