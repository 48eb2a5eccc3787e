import { execFileSync } from "node:child_process";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unprivilegedUser } from "../../packages/system/src/index.ts";

/** Gitea merges into a branch that requires signatures only if it can sign the merge. It signs nothing else here. */
export async function giteaSigning() {
  const folder = await mkdtemp(join(tmpdir(), "forgehand-gitea-key-"));
  const key = join(folder, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const user = unprivilegedUser();
  if (user) for (const path of [folder, key, `${key}.pub`]) await chown(path, user.uid, user.gid);
  const settings = {
    SIGNING_FORMAT: "ssh",
    SIGNING_KEY: `${key}.pub`,
    SIGNING_NAME: "Gitea",
    SIGNING_EMAIL: "gitea@example.invalid",
    INITIAL_COMMIT: "never",
    CRUD_ACTIONS: "never",
    MERGES: "commitssigned",
  };
  return { settings, remove: () => rm(folder, { recursive: true }) };
}
