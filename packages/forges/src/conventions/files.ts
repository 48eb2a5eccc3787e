import { git } from "@forgehand/git";

/** Where any forge looks, with "" for the root. A repository that has moved often keeps its old forge's folder. */
const FOLDERS = ["", ".github/", ".gitea/", ".forgejo/", "docs/"];

export type Commit = { cache: string; commit: string };
/** `name` is in lower case. */
export type Entry = { path: string; folder: string; name: string; isFolder: boolean };

/** What lies directly in these folders, in their order. */
export async function listFolders({ cache, commit }: Commit, folders: string[]): Promise<Entry[]> {
  const listed = await git(cache, ["ls-tree", "-z", commit, "--", ...folders.map((folder) => folder || ".")]);
  const entries = listed.split("\0").map((line) => {
    const path = line.slice(line.indexOf("\t") + 1);
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    return { path, folder, name: path.slice(folder.length).toLowerCase(), isFolder: line.startsWith("040000 ") };
  });
  return folders.flatMap((folder) => entries.filter((entry) => entry.folder === folder));
}

/** `own` are the folders that the repository's forge reads, which come first. */
export const listUsualFolders = (at: Commit, own: string[]) => listFolders(at, [...new Set([...own, ...FOLDERS])]);
