import { execSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { propose, readTopLevel } from "./propose.ts";

const manifest = (scripts, more = {}) => ({ "package.json": JSON.stringify({ scripts, ...more }) });

test.each([
  [{ ...manifest({ test: "x", lint: "y" }), "package-lock.json": "" }, ["npm ci"], ["npm run lint", "npm test"]],
  [{ ...manifest({ test: "x" }), "pnpm-lock.yaml": "" }, ["pnpm install --frozen-lockfile"], ["pnpm test"]],
  [manifest({ test: "x" }, { dependencies: { a: "1" } }), ["npm install --no-package-lock"], ["npm test"]],
  [manifest({ test: 'echo "Error: no test specified" && exit 1' }), [], []],
  [{ "package.json": "{ broken", Makefile: "test: all\n" }, [], ["make test"]],
  [{ "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" }, ["uv sync --locked"], ["uv run pytest"]],
  [{ "pyproject.toml": "", "poetry.lock": "" }, ["POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"], []],
  [{ "go.mod": "", Makefile: "test:\n" }, [], ["go vet ./...", "go test ./..."]],
  [{ "go.mod": "", "go.sum": "" }, ["go mod download"], ["go vet ./...", "go test ./..."]],
  [{ "pyproject.toml": "[project]", Makefile: "test:\n" }, [], ["make test"]],
  [{ "CMakeLists.txt": "include(CTest)", Makefile: "test:\n" }, [], [expect.stringMatching(/^cmake .* ctest /)]],
  [{ "README.md": "", Makefile: "test := 1\n" }, [], []],
])("for %j", (files, run, checks) => {
  const install = run.length > 0 ? { run, inputs: Object.keys(files) } : null;
  expect(propose(new Map(Object.entries(files)))).toEqual({ install, setup: [], checks });
});

test("workspaces and settings are inputs, and a script that builds from the sources runs in each checkout", () => {
  const files = { ...manifest({ prepare: "tsc" }, { workspaces: ["a"] }), "package-lock.json": "", ".npmrc": "" };
  expect(propose(new Map(Object.entries(files)))).toEqual({
    install: { run: ["npm ci"], inputs: ["**/package.json", "package-lock.json", ".npmrc"] },
    setup: ["npm run prepare"],
    checks: [],
  });
});

test("make runs in the virtualenv that install made", () => {
  const files = { "pyproject.toml": 'dependencies = ["attrs"]', Makefile: "test:\n" };
  expect(propose(new Map(Object.entries(files))).checks).toEqual([". .venv/bin/activate && make test"]);
});

test("Cargo fetches ahead only what a lock file pins", () => {
  const installOf = (...names) => propose(new Map(names.map((name) => [name, ""]))).install?.run;
  expect(installOf("Cargo.toml", "Cargo.lock")).toEqual(["cargo fetch --locked"]);
  expect(installOf("Cargo.toml")).toBeUndefined();
});

test("a repository without a lock file has only its manifest as an input, and lints once", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "forgehand-propose-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const files = manifest({ lint: "eslint", test: "npm run lint && mocha" }, { dependencies: { vary: "1" } });
  writeFileSync(join(cwd, "package.json"), files["package.json"]);
  execSync("git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm first", { cwd });

  expect(propose(await readTopLevel(join(cwd, ".git"), "HEAD"))).toEqual({
    install: { run: ["npm install --no-package-lock"], inputs: ["package.json"] },
    setup: [],
    checks: ["npm test"],
  });
});
