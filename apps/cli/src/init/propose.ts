import { git, readFileAt } from "@forgehand/git";
import { z } from "zod";
import { parseJson } from "@forgehand/shared/text";

type Install = { run: string[]; inputs: string[] };
export type Commands = { install: Install | null; setup: string[]; checks: string[] };
/** The names at a repository's top level, with the text of those in `READ`. */
export type TopLevel = Map<string, string>;

const READ = ["package.json", "pyproject.toml", "requirements.txt", "Makefile", "CMakeLists.txt"];
const SCRIPTS = ["lint", "typecheck", "test"];
/** Installing runs these, and what they make may depend on any file, so each checkout runs them again. */
const LIFECYCLE_SCRIPTS = ["postinstall", "prepare"];
const NODE_SETTINGS = [
  ".npmrc",
  ".yarnrc",
  ".yarnrc.yml",
  ".yarn",
  "pnpm-workspace.yaml",
  ".pnpmfile.cjs",
  "bunfig.toml",
  "patches",
];
const PYTHON_SETTINGS = ["pyproject.toml", "setup.py", "setup.cfg", ".python-version", "uv.toml", "poetry.toml"];
export const NOTHING: Commands = { install: null, setup: [], checks: [] };

const entries = z.record(z.string(), z.unknown()).catch({});
const manifest = z.object({
  scripts: entries,
  dependencies: entries,
  devDependencies: entries,
  workspaces: z.unknown().optional(),
});

const present = (files: TopLevel, names: string[]) => names.filter((name) => files.has(name));

function forNode(files: TopLevel): Commands {
  const parsed = manifest.safeParse(parseJson(files.get("package.json") ?? "")).data;
  if (!parsed) return NOTHING;
  const lockfiles = [
    ["pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"],
    ["yarn.lock", "yarn", `yarn install ${files.has(".yarnrc.yml") ? "--immutable" : "--frozen-lockfile"}`],
    ["bun.lock", "bun", "bun install --frozen-lockfile"],
    ["package-lock.json", "npm", "npm ci"],
  ] as const;
  const needsPackages = Object.keys({ ...parsed.dependencies, ...parsed.devDependencies }).length > 0;
  const unlocked = ["", "npm", needsPackages ? "npm install --no-package-lock" : null] as const;
  const [lockfile, tool, install] = lockfiles.find(([name]) => files.has(name)) ?? unlocked;
  // `npm init` writes a test script that only fails.
  const isReal = (script: unknown) => typeof script === "string" && !script.includes("no test specified");
  const runByTest = String(parsed.scripts.test)
    .split("&&")
    .map((command) => command.trim());
  const scripts = SCRIPTS.filter((name) => isReal(parsed.scripts[name]) && !runByTest.includes(`${tool} run ${name}`));
  const hasWorkspaces = parsed.workspaces !== undefined || files.has("pnpm-workspace.yaml");
  const inputs = [hasWorkspaces ? "**/package.json" : "package.json", ...present(files, [lockfile, ...NODE_SETTINGS])];
  const rerun = install ? LIFECYCLE_SCRIPTS.filter((name) => isReal(parsed.scripts[name])) : [];
  return {
    install: install ? { run: [install], inputs } : null,
    setup: rerun.map((name) => `${tool} run ${name}`),
    checks: scripts.map((name) => (name === "test" && tool !== "bun" ? `${tool} test` : `${tool} run ${name}`)),
  };
}

function forPython(files: TopLevel): Commands {
  const usesPytest = ["pyproject.toml", "requirements.txt"].some((name) => files.get(name)?.includes("pytest"));
  const using = (run: string[], inputs: string[], prefix: string) => ({
    install: { run, inputs: [...present(files, PYTHON_SETTINGS), ...inputs] },
    setup: [],
    checks: usesPytest ? [`${prefix}pytest`] : [],
  });
  if (files.has("uv.lock")) return using(["uv sync --locked"], ["uv.lock"], "uv run ");
  // Poetry names any other virtualenv after the checkout's path, which differs from run to run without the sandbox.
  if (files.has("poetry.lock"))
    return using(["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"], ["poetry.lock"], "poetry run ");
  const needsPackages = usesPytest || /dependencies|\[dependency-groups]/.test(files.get("pyproject.toml") ?? "");
  if (!files.has("requirements.txt") && !(files.has("pyproject.toml") && needsPackages)) return NOTHING;
  const wanted = files.has("requirements.txt") ? "-r requirements.txt" : `-e .${usesPytest ? " pytest" : ""}`;
  // One file of requirements may include others.
  const lists = files.has("requirements.txt")
    ? ["requirements.txt", "*requirements*.txt", "constraints*.txt", ...present(files, ["requirements"])]
    : [];
  return using(["python3 -m venv .venv", `.venv/bin/pip install ${wanted}`], lists, ".venv/bin/python -m ");
}

function forGo(files: TopLevel): Commands {
  if (!files.has("go.mod")) return NOTHING;
  const downloads = files.has("go.sum") && !files.has("vendor");
  const install = downloads ? { run: ["go mod download"], inputs: ["go.mod", "go.sum"] } : null;
  return { install, setup: [], checks: ["go vet ./...", "go test ./..."] };
}

function forRust(files: TopLevel): Commands {
  if (!files.has("Cargo.toml")) return NOTHING;
  const fetch = { run: ["cargo fetch --locked"], inputs: ["**/Cargo.toml", "Cargo.lock"] };
  return { install: files.has("Cargo.lock") ? fetch : null, setup: [], checks: ["cargo test"] };
}

function forJava(files: TopLevel): Commands {
  const checks = [
    files.has("pom.xml") && [`${files.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode verify`],
    files.has("gradlew") && ["./gradlew check"],
  ];
  return { ...NOTHING, checks: checks.flatMap((commands) => commands || []) };
}

/** For a repository whose language gives no checks. */
function buildToolChecks(files: TopLevel, hasVirtualenv: boolean): string[] {
  // Outside the checkout, since CMake would replace a Makefile there, and `build` may not be ignored.
  if (files.get("CMakeLists.txt")?.match(/enable_testing|include ?\(CTest/i))
    return ["cmake -B ~/build && cmake --build ~/build && ctest --test-dir ~/build --output-on-failure"];
  const target = ["test", "check"].find((name) =>
    new RegExp(`^${name} *:(?!=)`, "m").test(files.get("Makefile") ?? ""),
  );
  return target ? [`${hasVirtualenv ? ". .venv/bin/activate && " : ""}make ${target}`] : [];
}

/** Only fixed commands are proposed, so nothing that a repository holds can get into the configuration. */
export function propose(files: TopLevel): Commands {
  const found = [forNode, forPython, forGo, forRust, forJava].map((find) => find(files));
  const checks = found.flatMap((each) => each.checks);
  const installs = found.flatMap((each) => each.install ?? []);
  const install = { run: installs.flatMap(({ run }) => run), inputs: installs.flatMap(({ inputs }) => inputs) };
  return {
    install: installs.length > 0 ? install : null,
    setup: found.flatMap((each) => each.setup),
    checks: checks.length > 0 ? checks : buildToolChecks(files, forPython(files).install !== null),
  };
}

export async function readTopLevel(gitDir: string, commit: string): Promise<TopLevel> {
  const names = (await git(gitDir, ["ls-tree", "--name-only", "-z", commit])).split("\0").filter(Boolean);
  const files: TopLevel = new Map();
  for (const name of names) files.set(name, (READ.includes(name) && (await readFileAt(gitDir, commit, name))) || "");
  return files;
}
