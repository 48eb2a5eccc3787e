import { AGENT_SETTINGS_PATHS } from "@forgehand/agents/registry";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import { compileGlobs } from "@forgehand/git";

export const CI_PATHS = [
  ...FORGE_KINDS.flatMap(({ ciPaths }) => ciPaths),
  "{.gitlab-ci.yml,.gitlab/ci,.circleci,.buildkite,.woodpecker,.semaphore,.teamcity,.tekton,.azure-pipelines}",
  "{.woodpecker,.drone,.travis,.cirrus,.appveyor,appveyor,azure-pipelines,bitbucket-pipelines,cloudbuild,buildspec}.{yml,yaml}",
  ".drone.{star,jsonnet}",
  ".cirrus.star",
  "**/Jenkinsfile",
];
const BUILT_IN = [...CI_PATHS, ...AGENT_SETTINGS_PATHS, "**/CODEOWNERS", ".gitmodules"];

const foldLetters = (text: string) =>
  text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .normalize("NFC");

/** One name for all the spellings that macOS or Windows would check out as the same file. */
export const fold = (path: string) =>
  foldLetters(path)
    .split(/[/\\]/)
    .map((name) => name.replace(/(?<![. ])[. ]+$/, "") || name)
    .join("/");

/** On Linux `a\b` is one name, and a dot with an invisible letter is a name like any other. Folding must not hide those. */
const foldEachName = (path: string) =>
  path
    .split("/")
    .map((name) =>
      fold(name)
        .replaceAll("/", "_")
        .replace(/^\.{0,2}$/, "_"),
    )
    .join("/");

export type Protection = {
  /** Those of the paths that are protected. */
  among(paths: string[]): Promise<Set<string>>;
  /** Whether protected paths belong in this folder, even if it has none yet. */
  expectedIn(folder: string): boolean;
};

/** Compiling takes longer than all the matching of a usual push. A project's list lasts as long as its configuration. */
const compiled = new WeakMap<string[], Protection>();

export function protectionOf(projectGlobs: string[]): Protection {
  const protection = compiled.get(projectGlobs) ?? compile(projectGlobs);
  compiled.set(projectGlobs, protection);
  return protection;
}

function compile(projectGlobs: string[]): Protection {
  const globs = compileGlobs([...BUILT_IN, ...projectGlobs].map(foldLetters));
  // Folding changes the length of a name such as "ß", which `?` counts.
  const asWritten = compileGlobs(projectGlobs);
  return {
    async among(paths) {
      const spellings = paths.map((path) => [fold(path), foldEachName(path)]);
      const covered = await globs.covered([...new Set(spellings.flat())]);
      const exact = await asWritten.covered(projectGlobs.length > 0 ? paths : []);
      return new Set(paths.filter((path, at) => exact.has(path) || spellings[at]?.some((it) => covered.has(it))));
    },
    expectedIn: (folder) => globs.leadThrough(fold(folder)),
  };
}
