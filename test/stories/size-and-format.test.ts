import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { suiteNeeding, suiteNeedingSha256 } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { LFS_RULE, onGitea, pointerTo } from "../support/submodules.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

/** Runs the story on a local VM, and again over SSH. */
function onEachRuntime(name, story) {
  test(name, { tags: "long" }, ({ world }) => story(world, join(world.folder, "data")));
  suiteNeeding("sshd")("over SSH", () => {
    test(name, { tags: "long" }, async ({ world, onTestFinished }) => {
      const sshd = await startSshd();
      onTestFinished(() => sshd.stop());
      world.config.vms = { build: { ...sshd.vm, sandbox: false } };
      world.config.projects.demo.vm = "build";
      await story(world, sshd.workDir);
    });
  });
}

describe("limits.changeSize", () => {
  onEachRuntime("a change over the limit asks a person, and is merged whole once it is raised", async (world) => {
    const { demo } = world.config.projects;
    demo.limits = { changeSize: "1MiB" };
    const large = { write: { "notes.txt": "Kept.\n" }, shell: "head -c 1500000 /dev/urandom >model.bin" };
    world.agent.script({ implement: [large, { write: {} }] });
    const forgehand = await world.up();
    const issue = await world.approvedIssue();
    await issue.hears("over limits.changeSize (1MiB)");
    expect(await issue.pullRequests()).toEqual([]);

    await forgehand.stop();
    demo.limits.changeSize = "2MiB";
    const repo = `/repos/${world.repository.fullName}`;
    await apiOf("operator").post(`${repo}/contents/meanwhile.txt`, { content: btoa("The base moved.") });
    await world.up();
    await issue.say("continue");
    await issue.merge("rebase-merge");

    expect(world.agent.runs("implement")[1].prompt).toContain("It is staged in the checkout");
    expect(await world.file("notes.txt")).toBe("Kept.\n");
    expect(await world.file("meanwhile.txt")).toBe("The base moved.");
    expect((await apiOf("operator").get(`${repo}/contents/model.bin`)).size).toBe(1_500_000);
  });
});

describe("object formats", { tags: ["long", "sha256"] }, () => {
  suiteNeedingSha256()("a SHA-256 repository with a submodule and LFS", () => {
    onEachRuntime(
      "is installed, built, checked, repaired and merged, and doctor fetches it",
      async (world, vmFolder) => {
        world.config.dataDir = "data";
        const format = { objectFormat: "sha256" };
        const [app, lib] = [await onGitea(world, format), await onGitea(world, format)];
        await app.upload("the logo");
        await app.commit({
          files: { ...LFS_RULE, "logo.bin": pointerTo("the logo") },
          links: [["lib", lib.relative, await lib.commit({ files: { version: "1" } })]],
        });
        Object.assign(world.config.projects.demo, {
          install: { run: ["true"], inputs: ["README.md"] },
          checks: ["test -f mended.txt"],
          reviewer: "script",
        });
        const commit = "git add -A && git commit -qm 'Add a greeting'";
        world.agent.script({
          implement: [{ write: { "hello.txt": "Hello\n" }, shell: commit }],
          repair: [{ read: ["lib/version", "logo.bin"], write: { "mended.txt": "Mended\n" } }],
        });
        await world.up();
        const issue = await world.assignedIssue();
        await issue.waitsFor("approval");
        // Both caches are made anew, as on another machine.
        rmSync(join(world.folder, "data/repositories"), { recursive: true });
        rmSync(join(vmFolder, "caches"), { recursive: true });
        await issue.say("approve");

        // Each wait has a deadline of its own, and one is too short for five runs on a busy machine.
        expect((await world.agent.started("repair")).seen).toEqual({ "lib/version": "1\n", "logo.bin": "the logo" });
        const { pr } = await issue.waitsFor("merge");
        expect((await issue.pull(pr.number)).head.sha).toMatch(/^[0-9a-f]{64}$/);
        await until("the pull request to leave draft", async () => !(await issue.pull(pr.number)).draft);
        await issue.merge();
        await issue.isDoneAndClosed();
        expect([await world.file("hello.txt"), await world.file("mended.txt")]).toEqual(["Hello\n", "Mended\n"]);
        const { stdout } = await world.run("doctor");
        expect(stdout).toContain("Git can fetch main");
        expect(stdout).not.toMatch(/algorithm|git \w+ failed/);
      },
    );
  });
});
