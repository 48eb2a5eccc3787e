import { git } from "@forgehand/git";
import { cut } from "@forgehand/shared/text";
import type { ForgeKind } from "../kind.ts";
import { type Commit, listUsualFolders } from "./files.ts";
import { findTemplate } from "./template.ts";

const CONTRIBUTING = /^contributing(?:\.(?:md|markdown|rst|adoc|txt))?$/;
const TITLES = 15;
const MAX_TITLE_LENGTH = 200;

/** `contributing` is a path, and `pullRequestTemplate` is Markdown. The newest title comes first. */
export type Conventions = { pullRequestTemplate: string | null; contributing: string | null; commitTitles: string[] };

export async function readConventions(kind: ForgeKind, at: Commit): Promise<Conventions> {
  const [entries, titles] = await Promise.all([
    listUsualFolders(at, kind.templateFolders),
    git(at.cache, ["log", "--no-merges", `--max-count=${TITLES}`, "--format=%s", at.commit, "--"]),
  ]);
  return {
    pullRequestTemplate: await findTemplate(at, entries),
    contributing: entries.find(({ name, isFolder }) => !isFolder && CONTRIBUTING.test(name))?.path ?? null,
    commitTitles: titles.split("\n").flatMap((title) => (title ? cut(title, MAX_TITLE_LENGTH) : [])),
  };
}

export async function readTemplate(kind: ForgeKind, at: Commit): Promise<string | null> {
  return findTemplate(at, await listUsualFolders(at, kind.templateFolders));
}
