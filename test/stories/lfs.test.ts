import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { joinGitHub } from "../support/github.ts";
import { suiteNeeding } from "../support/programs.ts";
import { pullOn } from "../support/pull.ts";
import { startSshd } from "../support/sshd.ts";
import { until } from "../support/until.ts";
import { SERVER_TOKEN as SECRET, test } from "../support/world.ts";

const RULE = "*.bin filter=lfs diff=lfs merge=lfs -text\n";
const oidOf = (text) => createHash("sha256").update(text).digest("hex");
const pointerTo = (text) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(text)}\nsize ${text.length}\n`;

/** A person with the real git-lfs, in a new clone. */
function asPerson(world, branch, script) {
  const url = new URL(`${inject("gitea").url}/${world.repository.fullName}.git`);
  Object.assign(url, { username: "operator", password: inject("accounts").operator.token });
  const home = mkdtempSync(join(world.folder, "person-"));
  const all = `set -e; git config --global user.name Person; git config --global user.email person@example.invalid
    git lfs install >&2; git -c lfs.skipdownloaderrors=true clone -q -b ${branch} ${url} clone; cd clone; ${script}`;
  return execFileSync("sh", ["-c", all], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home },
    stdio: "pipe",
  }).toString();
}

const agentDrawing = (logo, lines) => `set -e
  give() { printf %s "$1" >"$FORGEHAND_RESULT"; }
  test -z "$(git status --porcelain)"
  case $FORGEHAND_ROLE in
  plan)
    test "$(cat art/logo.bin)" = "the logo"
    give '{"status":"plan","summary":"Draw.","milestones":[{"title":"Draw","description":"Draw."}]}'
    exit ;;
  implement)
    printf '${logo}' >art/logo.bin; git commit -qam Logo
    printf 'key %s%s' ${SECRET.slice(0, 5)} ${SECRET.slice(5)} >key.bin
    seq ${lines} >art/long.bin ;;
  repair)
    if [ -f key.bin ]; then rm key.bin; else cat theirs.bin art/logo.bin >both.bin; fi ;;
  esac
  give '{"status":"done","summary":"Drawn."}'`;

suiteNeeding(
  "git-lfs",
  "bwrap",
  "sshd",
)("Git LFS", () => {
  test.for(["locally", "over SSH"])(
    "%s, runs see contents, a lost one is named, and new ones are checked and uploaded before the push",
    { tags: "long" },
    async (where, { world }) => {
      // Gitea asks for no upload of an object that another repository has.
      const [logo, lines, gone] = [`a logo drawn ${where}`, 100_000 + where.length, `gone ${where}`];
      await world.createRepository();
      asPerson(
        world,
        "main",
        `git lfs track '*.bin'; mkdir art; printf 'the logo' >art/logo.bin; printf '${pointerTo(gone)}' >gone.bin
        git add -A; git commit -qm Art; git -c lfs.allowincompletepush=true push -q`,
      );
      world.config.vms.local.sandbox = true;
      if (where === "over SSH") {
        const sshd = await startSshd();
        onTestFinished(() => sshd.stop());
        world.config.vms = { local: sshd.vm };
      }
      world.config.agents.script.command = ["sh", "-c", agentDrawing(logo, lines)];
      Object.assign(world.config.projects.demo, {
        install: { run: ["cp art/logo.bin $HOME/installed", "cp gone.bin $HOME/gone"], inputs: [] },
        checks: [
          "cmp gone.bin $HOME/gone",
          `grep -x 'the logo' $HOME/installed && grep -x '${logo}' art/logo.bin && seq ${lines} | cmp - art/long.bin`,
        ],
      });
      await world.up();
      const issue = await world.approvedIssue();
      // Each wait has a deadline of its own, and one is too short for four sealed runs on a busy machine.
      await until("the repair", async () => (await world.sql(`SELECT 1 FROM "Run" WHERE role = 'repair'`)).length > 0);
      const { pr } = await issue.waitsFor("merge");

      expect((await issue.hears("gone.bin")).body).toContain("the forge does not have it");
      const branch = "forgehand/issue-1/m1-1";
      expect(await world.file("art/logo.bin", branch)).toBe(pointerTo(logo));
      const requests = world.proxy.seen("anything").map(({ method, path }) => `${method} ${path}`);
      const sent = (pattern) => requests.filter((request) => pattern.test(request));
      expect(sent(/^GET .*\/lfs\/objects/)).toHaveLength(1);
      // The object with the secret never left.
      expect(sent(/^PUT .*\/lfs\/|^POST .*receive-pack/).map((request) => request.split(" ")[0])).toEqual([
        "PUT",
        "PUT",
        "POST",
      ]);

      const seen = asPerson(
        world,
        branch,
        `seq ${lines} | cmp - art/long.bin; cat art/logo.bin; test ! -e key.bin
        printf 'theirs, ' >theirs.bin; git add theirs.bin; git commit -qm Mine; git push -q >&2
        printf '${gone}' | git lfs clean >&2; git lfs push --object-id origin ${oidOf(gone)} >&2`,
      );
      expect(seen).toBe(logo);
      const pull = pullOn(world, pr.number);
      await pull.review("REQUEST_CHANGES", "Join the two.");
      await until("the repair to be pushed", () => pull.file("both.bin").catch(() => null));
      // Its checks passed, so the install was built again once the lost object had arrived.
      expect(asPerson(world, branch, "cat both.bin")).toBe(`theirs, ${logo}`);
    },
  );
});

test("on GitHub, contents travel by signed links, .lfsconfig is ignored, and a change over the limit is kept", {
  tags: "long",
}, async ({ world }) => {
  const files = {
    ".gitattributes": RULE,
    "logo.bin": pointerTo("the logo"),
    ".lfsconfig": "[lfs]\n\turl = http://127.0.0.1:1/\n",
  };
  const { github, repository, openIssue } = await joinGitHub(world, { app: true, files });
  github.addLfsObject(repository, "the logo");
  world.config.projects.shop.limits = { changeSize: "1MB" };
  world.agent.script({
    plan: [{ read: ["logo.bin"] }],
    implement: [
      { write: { "new.bin": "new art" }, shell: "head -c 1100000 /dev/zero >huge.bin" },
      { write: {}, read: ["new.bin"], shell: "git rm -qf huge.bin" },
    ],
  });
  await world.up();
  const issue = await openIssue({ labels: ["forgehand"] });
  await issue.waitsFor("approval");
  await issue.say("@forgehand approve");
  await issue.hears("limits.changeSize");
  await issue.say("@forgehand continue");
  await issue.waitsFor("merge");

  expect(world.agent.runs("plan")[0].seen).toEqual({ "logo.bin": "the logo" });
  expect(world.agent.runs("implement")[1].seen).toEqual({ "new.bin": "new art" });
  expect(github.lfsObjects(repository)).toEqual(["the logo", "new art"]);
});
