// The scripts that a VM runs, on real git, with no sandbox and no store.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "@forgehand/git/testing";
import { invocationFiles } from "../../../../packages/runtimes/src/machine/box.ts";
import { localMachine } from "../../../../packages/runtimes/src/local/machine.ts";
import { openRun } from "../../../../packages/runtimes/src/machine/lifecycle.ts";
import { stageFiles } from "../prepare/stage-files.ts";
import { parseLeftOut } from "./left-out.ts";

const HELPERS = `set -e
put() { mkdir -p "$(dirname "$1")"; printf '%s\\n' "\${2:-text}" >>"$1"; }
save() { git add -A; git commit -qm "\${1:-Change}"; }
`;
const FILES = "put README Hello; seq 20 >numbers; put src/main.js; put .gitignore ignored/";

/** Only the first has content: two commits of the file `version`. No `.gitmodules` declares them. */
function submodulesAt(paths) {
  const { gitDir, headAfter } = createRepository();
  const commit = headAfter("put version 1; put .gitignore built; save; put version 2; save");
  const content = { url: "https://forge.test/team/lib.git", gitDir, cacheName: "lib" };
  return {
    script: paths
      .map((path) => `git update-index --add --cacheinfo 160000,${commit},${path}; git commit -qm Link`)
      .join("\n"),
    list: paths.map((path, index) => ({
      path,
      parent: ".",
      name: path,
      commit,
      content: index === 0 ? content : null,
    })),
  };
}

/** Runs an agent, in shell, on a base and on earlier work that adds the file `earlier`. */
async function collect(agent, { files = "", setup = "", hasSubmodules = false } = {}) {
  const { gitDir, sh, headAfter } = createRepository();
  const lib = hasSubmodules && submodulesAt(["lib", "absent"]);
  const base = headAfter(`${FILES}; save\n${files}${lib ? lib.script : ""}`);
  const start = headAfter("put earlier; git add earlier; git commit -qm Earlier");
  const machine = localMachine({ dataDir: join(dirname(gitDir), "data") }, { name: "local", sandbox: false });
  const handle = openRun(machine, "run");
  const cache = `${machine.cachesFolder}/demo`;
  const variables = { PATH: process.env.PATH, HOME: `${handle.box}/home` };
  const boxFiles = {
    ...stageFiles({
      spec: { role: "repair" },
      project: { limits: { runMs: 60_000 }, setup: setup ? [HELPERS + setup] : [], teardown: [] },
      origin: { base, start },
      confinement: machine.confine(handle.box, { cache, reach: {} }),
      env: { chosen: variables, fixed: () => ({}) },
    }),
    ...invocationFiles({ command: ["sh", "-c", HELPERS + agent] }, variables),
    "given/prompt.md": "",
    "given/commit-message": "Collected\n",
  };
  await handle.prepare("box", boxFiles, {
    gitDir,
    branch: "main",
    base,
    start,
    cache,
    cacheInside: cache,
    submodules: lib ? lib.list : [],
  });
  const stage = (name) =>
    execFileSync("sh", [`${handle.box}/given/${name}.sh`, handle.box], {
      env: { PATH: variables.PATH },
      stdio: "pipe",
    });
  stage("work");

  function gather() {
    stage("collect");
    const bundle = `${handle.box}/out/bundle`;
    const fetched = `git -c fetch.fsckObjects=true fetch -q ${bundle} refs/forgehand/work; git rev-parse FETCH_HEAD`;
    const head = existsSync(bundle) ? sh(fetched) : start;
    sh(`git merge-base --is-ancestor ${start} ${head}`);
    const list = (command) => sh(command).split("\0").filter(Boolean);
    return {
      changed: list(`git diff -z --name-only --no-renames ${start} ${head}`),
      leftOut: parseLeftOut(readFileSync(`${handle.box}/out/left-out`, "utf8"), String).map(({ path }) => path),
      subjects: () => list(`git log -z --format=%s ${start}..${head}`),
      text: (path) => sh(`git cat-file blob '${head}:${path}' | tr '\\r' R`),
      mode: (path) => sh(`git ls-tree ${head} '${path}'`).slice(0, 6),
      lfsObject: (pointer) => readFileSync(`${handle.box}/out/lfs-${/sha256:(\w+)/.exec(pointer)[1]}`, "utf8"),
      again: gather,
    };
  }
  return gather();
}

const CONFLICT = "git checkout -qb side; put README theirs; save; git checkout -q -; put README ours; save";

test.each([
  ["does nothing", ":", []],
  ["starts a repository", "git init -q app; put app/index.js", ["app/index.js"]],
  [
    "commits in repositories within each other",
    "git init -q app; cd app; put a; put .gitignore dist; put dist/a; save; git init -q 'in \"it'; put 'in \"it/b'",
    ["app/.gitignore", "app/a", 'app/in "it/b'],
  ],
  ["puts a repository in a file's place", "rm README; git init -q README; put README/a", ["README", "README/a"]],
  ["deletes .git", "put a; save; put b; rm -rf .git", ["a", "b"]],
  ["starts .git anew", "rm -rf .git; git init -q; put a; save", ["a"]],
  ["breaks HEAD and the index", "put a; save; put b; : >.git/HEAD; echo junk >.git/index", ["a", "b"]],
  ["damages an object", 'put a; save; for f in .git/objects/??/*; do rm -f "$f"; : >"$f"; done', ["a"]],
  ["leaves locks", "put a; touch .git/index.lock .git/HEAD.lock .git/refs/heads/forgehand-work.lock", ["a"]],
  [
    "hides changes from its index",
    "git update-index --assume-unchanged README; git update-index --skip-worktree numbers; put README; rm numbers",
    ["README", "numbers"],
  ],
  ["checks out only a part", "git sparse-checkout set --sparse-index docs; put docs/a", ["docs/a"]],
  [
    "hides files by its settings",
    "put .git/info/exclude a; put ~/.config/git/ignore b; git config core.worktree /nowhere; put a; put b",
    ["a", "b"],
  ],
  [
    "has its git change line endings",
    "git config core.autocrlf true; rm README numbers; git checkout -q .; put a",
    ["a"],
  ],
  ["adds an ignored file by force", "put ignored/a; git add -f ignored/a; put ignored/a", ["ignored/a"]],
  ["stops tracking a file", "git rm -q --cached README; put .gitignore README", [".gitignore", "README"], ["README"]],
  ["undoes a commit by hand", "put README; put a; save; git show HEAD~:README >README", ["a"]],
  [
    "uses odd names",
    "for name in -rf ':(top)x' 'a\tb' 'a\nb' '*' é; do echo x >\"./$name\"; done",
    ["*", "-rf", ":(top)x", "a\tb", "a\nb", "é"],
  ],
  ["looks at an older commit of its own", "put a; save; put b; save; git checkout -q HEAD~", ["a", "b"]],
  ["stashes everything", "put README; put a; git stash -qu", ["README", "a"]],
  ["merges without committing", "git checkout -qb b; put a; save; git checkout -q -; git merge -q --squash b", ["a"]],
  ["stashes a part", "put README; git stash -q; put a", ["a"], ["README"]],
  ["leaves a branch", "git checkout -qb idea; put a; save; git checkout -q -; put b; save", ["b"], ["idea"]],
  [
    "leaves a commit on no branch",
    "git checkout -q --detach; put a; save; git checkout -q forgehand-work; put b",
    ["b"],
    [expect.stringMatching(/^[0-9a-f]{7}/)],
  ],
  ["adds a work tree", "git worktree add -q other; put other/b; put a", ["a"], ["other/"]],
  ["uses names that git refuses", "put .GIT/b; put git~1; put a", ["a"], [".GIT/b", "git~1"]],
  ["makes an empty folder and empties another", "mkdir uploads; rm src/main.js", ["src/main.js"], ["uploads/"]],
  [
    "writes ignored code, and builds",
    `printf 'build/\\nnode_modules\\n*.log\\n' >>.gitignore
     put ignored/a.js; put src/build/b.js; put build/c.js; put node_modules/d/e.js; put src/debug.log`,
    [".gitignore"],
    ["ignored/", "src/build/"],
  ],
])("an agent that %s", async (_name, agent, changed, leftOut = []) => {
  expect(await collect(agent)).toMatchObject({ changed, leftOut });
});

test("an ignored file is named when its folder has tracked files, whatever the folder is called", async () => {
  const work = await collect("put bin/new; put a", { files: "put bin/old; save; put .gitignore bin/; save" });

  expect(work).toMatchObject({ changed: ["a"], leftOut: ["bin/new"] });
});

test("a nested repository that was committed as a submodule comes as files, and a declared submodule stays", async () => {
  const nested = "git init -q app; (cd app; put a; save); save 2>/dev/null";
  const accident = await collect(nested);
  const declared = await collect(`git config -f .gitmodules submodule.app.path app; ${nested}`);

  expect([accident.changed, accident.subjects()]).toEqual([["app/a"], ["Collected"]]);
  expect(declared.mode("app")).toBe("160000");
});

test.each([
  ["builds in it", "put lib/built", [], []],
  ["edits a file that setup changed too", "put lib/version more", [], ["lib"]],
  ["adds a file to one that is empty", "put absent/new", [], ["absent"]],
  ["commits in it", "cd lib; put new; save", [], ["lib"]],
  ["stages a move, and edits it", "git -C lib checkout -qf HEAD^; put lib/new; git add lib", ["lib"], ["lib"]],
  ["commits a nested repository beside it", "git init -q app; (cd app; put a; save); save 2>/dev/null", ["app/a"], []],
])(
  "a submodule's pointer is the only part of it that is taken, when the agent %s",
  async (_, agent, changed, leftOut) => {
    const work = await collect(agent, { hasSubmodules: true, setup: "put lib/version setup" });

    expect([work.changed, work.leftOut]).toEqual([changed, leftOut]);
    expect(work.subjects()).toEqual(changed.length > 0 ? ["Collected"] : []);
  },
);

test("a clean move of a submodule leaves nothing out, and collecting runs none of the submodule's programs", async () => {
  const work = await collect(
    `git -C lib checkout -q HEAD^; git add lib; touch -t 200001010000 lib/version
    mkdir lib/.git/info; echo '* filter=mark' >lib/.git/info/attributes
    git -C lib config filter.mark.clean "touch $PWD/ran; cat"; git -C lib config core.fsmonitor "touch $PWD/ran; :"`,
    { hasSubmodules: true },
  );

  expect([work.again().changed, work.leftOut]).toEqual([["lib"], []]);
});

test("a commit that the controller would refuse costs its message and not its changes", async () => {
  const work = await collect(`put a; save
    git reset -q "$(git cat-file commit HEAD | sed 's/^author .*/author nobody/' | git hash-object -t commit -w --literally --stdin)"`);

  expect([work.changed, work.subjects()]).toEqual([["a"], ["Collected"]]);
});

test("a conflict that was left is labelled so that it cannot be pushed, however often it is collected", async () => {
  const work = await collect(`${CONFLICT}; ! git merge -q side`);

  expect(work.text("README")).toBe("Hello\n<<<<<<< this pull request\nours\n=======\ntheirs\n>>>>>>> side");
  expect(work.again().text("README")).toBe(work.text("README"));
});

test("a rebase that was left half done loses none of its commits", async () => {
  const work = await collect(`${CONFLICT}; put a; save Last; ! git rebase -q side; put b`);

  expect(work).toMatchObject({ changed: ["README", "a", "b"], leftOut: ["README"] });
  expect([work.text("README"), work.subjects()]).toEqual(["Hello\nours", ["Collected", "Last", "Change"]]);
});

test("uncommitted edits are merged into a branch that the agent left, line by line", async () => {
  const work = await collect(
    "git checkout -qb b; put numbers last; save; git checkout -q main; sed -i 1s/1/one/ numbers",
  );

  expect(work.text("numbers")).toMatch(/^one\n.*\nlast$/s);
  expect(work).toMatchObject({ changed: ["numbers"], leftOut: [] });
});

test("modes come from the files, or from the index where only it has them", async () => {
  const work = await collect(
    "git config core.fileMode false; chmod +x README; chmod -x tool; put a; git add --chmod=+x a; ln -s a link",
    { files: "put tool; chmod +x tool; save" },
  );

  expect(["README", "tool", "a", "link"].map(work.mode)).toEqual(["100755", "100644", "100755", "120000"]);
});

const MISFITS = `printf 'a\\r\\n' | tee dos.txt >edited.txt; echo '$Id: old $' >id.c; put run.bat; put wide.rc; put ignored/kept
  git add -f ignored; save
  printf '*.txt text\\n*.c ident\\n*.bat eol=crlf\\n*.rc working-tree-encoding=UTF-16\\nREADME export-ignore\\n' >.gitattributes
  git add .gitattributes; git commit -qm Attributes`;

test.each([
  ["commits everything", "touch *; put a; save", ["a"]],
  ["deletes the attributes", "rm .gitattributes; touch *", [".gitattributes"]],
  ["adds attributes", "put .gitattributes 'numbers working-tree-encoding=UTF-16'", [".gitattributes"]],
  ["deletes .git", "rm -rf .git", []],
])("the repository's attributes change no file of an agent that %s", async (_name, agent, changed) => {
  expect(await collect(agent, { files: MISFITS })).toMatchObject({ changed, leftOut: [] });
});

test("edited files are stored as their attributes say, or as they are where that cannot be", async () => {
  const agent =
    "printf 'b\\r\\n' | tee -a edited.txt run.bat >new.txt; echo plain >wide.rc; rm README; git init -q n; put n/a";
  const work = await collect(agent, { files: MISFITS });

  expect(work).toMatchObject({
    changed: ["README", "edited.txt", "n/a", "new.txt", "run.bat", "wide.rc"],
    leftOut: [],
  });
  expect(["edited.txt", "run.bat", "new.txt", "wide.rc"].map(work.text)).toEqual(["aR\nbR", "text\nb", "b", "plain"]);
});

const SETUP = "put made; put ignored/made; put README setup; rm numbers; git init -q tool; put tool/a; mkdir empty";

test.each([
  ["does nothing", ":", [], []],
  ["starts .git anew", "rm -rf .git tool/.git; git init -q; put a; save", ["a"], []],
  ["stashes it", "git stash -q; put a", ["a"], []],
  ["commits it", "put a; save", ["a"], ["README", "numbers"]],
  ["commits one change of it alone", "git commit -qm Update README", ["README"], []],
  ["has it ignored no longer", "echo '!made' >.gitignore", [".gitignore"], ["ignored/made"]],
  ["edits it", "put made; put tool/b", [], ["made", "tool/b"]],
  ["adds some of it by force", "git add -f made", ["made"], []],
])("what setup left, with an agent that %s", async (_name, agent, changed, leftOut) => {
  const work = await collect(agent, { setup: SETUP });

  expect([work.changed, work.leftOut.sort()]).toEqual([changed, leftOut]);
});

test("of a file that both changed, only the agent's lines are taken, unless it is a lock file", async () => {
  const work = await collect("put numbers agent; put yarn.lock agent; save", {
    files: "cp numbers yarn.lock; save",
    setup: "sed -i 1s/1/setup/ numbers yarn.lock",
  });

  expect(work.text("numbers")).toMatch(/^1\n.*\nagent$/s);
  expect(work.text("yarn.lock")).toMatch(/^setup\n.*\nagent$/s);
});

test("a large folder that setup made stays out, and the agent's file in it is named", async () => {
  const work = await collect("put many/mine; put a; save", { setup: "mkdir many; cd many; seq 2001 | xargs touch" });

  expect(work).toMatchObject({ changed: ["a"], leftOut: ["many/mine"] });
});

test("a long list of what was left out is cut and counted, and holds no secret", () => {
  const list = Array.from({ length: 40 }, (_, index) => `ignored\t${index}`).join("\n");

  const named = parseLeftOut(`${list}\nnonsense\nrefused\ts3cret`, (text) => text.replace("s3cret", "[redacted]"));

  expect([named.length, named[0].path]).toEqual([30, "[redacted]"]);
  expect(named.at(-1).why).toContain("11 more");
});

test("an agent may be the first to use Git LFS, in any work tree, and a file committed without it is left as it is", async () => {
  const work = await collect(
    `put .gitattributes '*.bin filter=lfs -text'; put a.bin first; : >empty.bin; save
    git worktree add -q inner; test "$(cat inner/a.bin)" = first; git worktree remove inner
    seq 30000 >b.bin`,
    {
      files:
        "put raw.psd plain; save; put .gitattributes '*.psd filter=lfs'; git add .gitattributes; git commit -qm Rule",
    },
  );

  expect(work.changed).toEqual([".gitattributes", "a.bin", "b.bin", "empty.bin"]);
  expect(work.lfsObject(work.text("a.bin"))).toBe("first\n");
  expect(work.lfsObject(work.text("b.bin"))).toHaveLength(168_894);
  expect([work.text("empty.bin"), work.text("raw.psd")]).toEqual(["", "plain"]);
});
