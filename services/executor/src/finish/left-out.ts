import type { LeftOut } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { Job } from "../job/job.ts";
import type { Clean } from "../log/text.ts";

const MAX_LIST_BYTES = 8 * 1024 * 1024;
const MAX_NAMED = 30;
const MAX_PATH_LENGTH = 300;

/** By the kinds that `assets/vm/collect` writes, the gravest first. */
const REASONS = {
  clash: "had uncommitted edits that clash with the agent's own commits, which were taken instead",
  branch: "is another branch, with commits that the agent did not merge",
  commit: "is a commit that the agent left on no branch",
  stash: "has changes that the agent stashed and never took back",
  submodule: "is a submodule, and only a staged move to a commit that its repository has can be pushed",
  refused: "cannot be read, or has a name or a kind that git does not store",
  worktree: "is a second git work tree",
  undone: "was changed by the project's setup, and not by the agent",
  setup: "belongs to what the project's setup made, and the agent did not add it with git add -f",
  ignored: "is ignored by a .gitignore",
  empty: "is an empty folder, which git cannot store",
};
/** Builds and tests make such things all the time. */
const OFTEN_OUTPUT = new Set(["setup", "ignored", "empty"]);

const names = (text: string) => new Set(text.split(/\s+/));
const TOOL_FOLDERS = names(`node_modules bower_components .yarn .pnpm-store .npm .next .nuxt .svelte-kit .astro .angular
  .turbo .vite .vitest .output .docusaurus .nyc_output .nx .expo storybook-static playwright-report test-results
  __pycache__ .venv venv .tox .nox .eggs .hypothesis htmlcov .gradle .kotlin .bloop .metals .bsp .bundle .dart_tool
  .build .swiftpm Pods DerivedData .stack-work dist-newstyle elm-stuff zig-out CMakeFiles .terraform TestResults .idea`);
/** Below `src`, these are as likely the names of code that a loose pattern hides. */
const OUTPUT_FOLDERS = names(
  "build _build builds dist out output target bin obj coverage tmp .tmp temp log logs vendor deps _site reports",
);
const OUTPUT_FILES = names(`.DS_Store .coverage coverage.xml junit.xml lcov.info package-lock.json pnpm-lock.yaml
  next-env.d.ts .pnp.cjs settings.local.json compile_commands.json`);
const OUTPUT_ENDINGS = names(`log tmp swp bak orig pid lock map tsbuildinfo pyc pyo class jar o obj a so dylib dll exe
  d gcda gcno out test prof profraw beam hi tgz whl egg-info`);

function isOrdinaryOutput(kind: string, path: string): boolean {
  const parts = path.split("/");
  const file = parts.at(-1) ?? "";
  const source = parts.indexOf("src");
  // Git names an ignored folder whole unless it has tracked files, as a `bin` of scripts does.
  const isAmongTracked = kind === "ignored" && file !== "";
  return (
    OUTPUT_FILES.has(file) ||
    (file.includes(".") && OUTPUT_ENDINGS.has(file.slice(file.lastIndexOf(".") + 1))) ||
    parts.some(
      (part, index) =>
        TOOL_FOLDERS.has(part) ||
        part.endsWith(".egg-info") ||
        (part.startsWith(".") && part.includes("cache")) ||
        (OUTPUT_FOLDERS.has(part) && !isAmongTracked && (source < 0 || index < source)),
    )
  );
}

/** `list` has a kind, a tab and a path on each line. It comes from the VM, so any other line is passed over. */
export function parseLeftOut(list: string, clean: Clean): LeftOut[] {
  const lines = [...new Set(list.split("\n"))];
  const all = Object.entries(REASONS).flatMap(([kind, why]) =>
    lines
      .filter((line) => line.startsWith(`${kind}\t`))
      .map((line) => ({ path: line.slice(kind.length + 1), why }))
      .filter(({ path }) => !OFTEN_OUTPUT.has(kind) || !isOrdinaryOutput(kind, path)),
  );
  const named = all
    .slice(0, MAX_NAMED)
    .map(({ path, why }) => ({ path: cut(clean(path), MAX_PATH_LENGTH, { mark: "" }), why }));
  const last = named.at(-1);
  if (last && all.length > MAX_NAMED) last.why += `; ${all.length - MAX_NAMED} more were left out too`;
  return named;
}

/** What a writing run made that its commits do not hold. */
export async function readLeftOut({ handle, clean }: Job): Promise<LeftOut[]> {
  const file = await handle.collect("left-out", MAX_LIST_BYTES, "end");
  return file ? parseLeftOut(file.content.toString(), clean) : [];
}
