import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { githubScene, joinGitHub } from "../support/github.ts";
import { apiOf } from "../support/issue.ts";
import { findProgram, suiteNeeding } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { commitTo, LFS_RULE, onGitea, pointerTo } from "../support/submodules.ts";
import { test } from "../support/world.ts";

const LONG = { tags: "long" };

/** The project has `vendor/lib` by a relative URL, and that has `deep` by its SSH address. All are private. */
async function nestedProject(world) {
  const [app, lib, deep] = [await onGitea(world), await onGitea(world), await onGitea(world)];
  await deep.upload("art\n");
  const deepest = await deep.commit({ files: { "deep.txt": "deep", "art.bin": pointerTo("art\n"), ...LFS_RULE } });
  const pinned = await lib.commit({
    files: { version: "1" },
    links: [["deep", `git@127.0.0.1:${deep.fullName}.git`, deepest]],
  });
  await app.commit({ links: [["vendor/lib", lib.relative, pinned]] });
  return { app, lib, pinned };
}

const hubRemote = ({ cloneUrl }, { token }) => ({ url: cloneUrl, authorization: `Basic ${btoa(`user:${token}`)}` });

/** Another host, which has one public repository and notes each request. */
async function otherHost(world, change) {
  const { github } = await githubScene();
  const owner = github.createUser("stranger");
  const repository = github.createRepository(owner, "open");
  const commit = await commitTo(world.folder, hubRemote(repository, owner), change);
  const logins = [];
  const server = createServer(({ url, headers }, response) => {
    logins.push(headers.authorization);
    response.writeHead(301, { location: github.url + url }).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/stranger/open.git`, commit, logins };
}

test(
  "runs get nested, private and foreign submodules, the rest are named once, and a move needs allow",
  LONG,
  async ({ world }) => {
    const { app, lib, pinned } = await nestedProject(world);
    const newer = await lib.commit({ files: { version: "2" } });
    const closed = await onGitea(world, { collaborators: [] });
    const other = await otherHost(world, {
      files: { "open.txt": "open", "far.bin": pointerTo("far"), ...LFS_RULE },
      links: [["reach", lib.url, pinned]],
    });
    await app.commit({
      links: [
        ["foreign", other.url, other.commit],
        ["closed", closed.url, await closed.commit({})],
        ["unpushed", lib.url, "1".repeat(40)],
        ["local", "/srv/lib.git", pinned],
        ["stray", null, pinned],
      ],
    });
    const read = ["vendor/lib/version", "vendor/lib/deep/deep.txt", "foreign/open.txt", "foreign/reach/version"];
    Object.assign(world.config.projects.demo, {
      install: { run: ["cp vendor/lib/version installed"], inputs: ["README.md"] },
      setup: ["git submodule update --init --recursive vendor/lib closed unpushed"],
      checks: ["grep 2 vendor/lib/version && grep 2 installed"],
    });
    const move = `echo edit >>foreign/open.txt; git update-index --cacheinfo 160000,${newer},vendor/lib`;
    world.agent.script({ plan: [{ read }], implement: [{ shell: move }], repair: [{ write: {} }] });
    await world.up();
    const issue = await world.approvedIssue();

    const [plan] = world.agent.runs("plan");
    expect(Object.values(plan.seen)).toEqual(["1\n", "deep\n", "open\n", null]);
    expect(plan.task.lacking.map(({ path }) => path)).toEqual([
      "closed",
      "foreign/reach",
      "local",
      "stray",
      "unpushed",
      "foreign/far.bin",
    ]);
    expect(plan.prompt).toContain("unpushed is a submodule that stays empty: its repository has no commit 1111111111");
    expect((await issue.hears("going on without")).body).toMatch(/`closed`.*Give the bot read access/);
    expect(new Set(other.logins)).toEqual(new Set([undefined]));
    await issue.hears("`foreign` is a submodule, and only a staged move");

    expect((await issue.waitsFor("answer")).comment.body).toContain("`vendor/lib` moves a submodule");
    expect(world.proxy.seen("push")).toEqual([]);
    await issue.say("allow vendor/lib");
    const { pr } = await issue.waitsFor("merge");
    const files = await apiOf("operator").get(`/repos/${app.fullName}/pulls/${pr.number}/files`);
    expect(files.map(({ filename }) => filename)).toEqual(["milestone-1.txt", "vendor/lib"]);
    const comments = await apiOf("operator").get(`/repos/${app.fullName}/issues/${issue.number}/comments`);
    expect(comments.filter(({ body }) => body.includes("going on without"))).toHaveLength(1);
  },
);

test("what only the agent's commits name is never fetched", LONG, async ({ world }) => {
  const { lib } = await nestedProject(world);
  const aside = await lib.commit({ files: { version: "aside" }, branch: "aside" });
  const secret = await onGitea(world);
  const hidden = await secret.commit({});
  const shell = `git config -f .gitmodules submodule.vendor/lib.url ${secret.relative}
    git config -f .gitmodules submodule.new.path new; git config -f .gitmodules submodule.new.url ${secret.relative}
    git update-index --add --cacheinfo 160000,${hidden},new --cacheinfo 160000,${aside},vendor/lib`;
  world.agent.script({ implement: [{ shell }], repair: [{ read: ["new/README.md", "vendor/lib/version"] }] });
  await world.up();
  await world.approvedIssue();

  const { seen, task } = await world.agent.started("repair");
  expect(Object.values(seen)).toEqual([null, null]);
  expect(task.lacking).toEqual([
    { path: "new", why: expect.stringContaining("the base branch does not have it") },
    { path: "vendor/lib", why: expect.stringContaining("which is not on its default branch") },
  ]);
});

suiteNeeding("sshd")("over SSH", () => {
  test("a sealed run builds in its submodules, sees their LFS contents, and has no token", LONG, async ({ world }) => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const { app } = await nestedProject(world);
    await app.commit({ files: LFS_RULE });
    const mark = randomUUID();
    const plan = { status: "plan", summary: "A plan.", milestones: [{ title: "One", description: "First." }] };
    const agent = `set -e
      if [ "$FORGEHAND_ROLE" = plan ]; then echo '${JSON.stringify(plan)}' >"$FORGEHAND_RESULT"; exit; fi
      { cat vendor/lib/deep/deep.txt vendor/lib/built; git -C vendor/lib log -1 --format=%s; } >"$HOME/seen"
      cp vendor/lib/deep/art.bin copy.bin; cat copy.bin >>"$HOME/seen"
      git -C vendor/lib/deep status --porcelain >>"$HOME/seen"
      git submodule status --recursive | cut -c 1 | tr ' \\n' '=.' >>"$HOME/seen"
      grep -rli authorization .git/config vendor >>"$HOME/seen" || true
      cp "$HOME/seen" seen; echo '{"status":"done","summary":"Done."}' >"$FORGEHAND_RESULT"`;
    world.config.agents.script.command = ["sh", "-c", agent];
    world.config.vms = { build: { ...sshd.vm, sandbox: findProgram("bwrap") !== "" } };
    Object.assign(world.config.projects.demo, {
      vm: "build",
      install: { run: [`echo ${mark} | cat - vendor/lib/deep/art.bin >vendor/lib/built`], inputs: ["README.md"] },
      setup: ["git submodule sync --recursive && git submodule update --init --recursive"],
    });
    await world.up();
    const issue = await world.approvedIssue();

    const { pr } = await issue.waitsFor("merge");
    expect(await world.file("seen", "forgehand/issue-1/m1-1")).toBe(`deep\n${mark}\nart\nChange\nart\n=.=.`);
    const pull = await apiOf("operator").get(`/repos/${app.fullName}/pulls/${pr.number}`);
    expect(pull.changed_files).toBe(2);
    expect(pull.body).not.toContain("Left out");
  });
});

test(
  "a GitHub App gets a private submodule, and a public one of an owner who has not installed it",
  LONG,
  async ({ world }) => {
    const { github, bot, repository, openIssue } = await joinGitHub(world, { app: true });
    const person = github.createUser("maintainer");
    github.setRole(repository, person, "write");
    const lib = github.createRepository("team", "lib", { private: true, collaborators: [person] });
    bot.install(lib);
    const open = github.createRepository(person, "open");
    const commit = (to, change) => commitTo(world.folder, hubRemote(to, person), change);
    await commit(repository, {
      links: [
        ["lib", "../lib.git", await commit(lib, { files: { name: "lib" } })],
        ["open", open.cloneUrl, await commit(open, { files: { name: "open" } })],
      ],
    });
    world.agent.script({ plan: [{ read: ["lib/name", "open/name"] }] });
    await world.up();
    await openIssue({ labels: ["forgehand"] });

    expect((await world.agent.started("plan")).seen).toEqual({ "lib/name": "lib\n", "open/name": "open\n" });
  },
);
