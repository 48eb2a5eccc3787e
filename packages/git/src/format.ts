// A repository names its objects by SHA-1 or by SHA-256, and git moves none between the two. Ours begin with SHA-1, and
// change while they are still empty, so nobody has to ask the forge before opening one.
import { randomUUID } from "node:crypto";
import { readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { discardDamaged } from "./damage.ts";

const SHA256_SETTINGS = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n";
const EMPTY_TREES = {
  sha1: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
  sha256: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
};

export type ObjectFormat = keyof typeof EMPTY_TREES;

export const isObjectId = (text: string) => /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

export const formatOf = (id: string): ObjectFormat => (/^[0-9a-f]{64}$/.test(id) ? "sha256" : "sha1");

/** In the format of that id. Git knows it without having it stored. */
export const emptyTreeFor = (id: string) => EMPTY_TREES[formatOf(id)];

/** Has a new bare repository take objects of that format. A cache that holds others is thrown away as damaged. */
export async function useFormat(gitDir: string, format: ObjectFormat): Promise<void> {
  // In this order, since another process may change the format and then fetch.
  const wasEmpty = await isEmpty(gitDir);
  const file = join(gitDir, "config");
  const settings = await readFile(file, "utf8");
  if (/objectformat = sha256/i.test(settings) === (format === "sha256")) return;
  if (!wasEmpty || format === "sha1") return discardDamaged(gitDir, `its objects are not named by ${format}`);
  // `git config` would take two steps, and fail on another process's lock.
  const next = `${file}-${randomUUID()}.new`;
  await writeFile(next, settings + SHA256_SETTINGS);
  await rename(next, file);
}

async function isEmpty(gitDir: string): Promise<boolean> {
  const names = await readdir(join(gitDir, "objects"), { recursive: true });
  return names.every((name) => name === "info" || name === "pack");
}
