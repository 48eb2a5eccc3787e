import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { finish, shell, startScriptedModel } from "../support/scripted-model.ts";
import { startSshd } from "../support/sshd.ts";
import { until } from "../support/until.ts";
import { test as base } from "../support/world.ts";

/** A VM is blocked after three leases without contact. */
const SHORT_LEASE = "2s";

const test = base.extend({
  async sshd({ world }, use) {
    const sshd = await startSshd();
    // The scripted agent keeps its journal in the test's folder.
    sshd.vm.sandbox = false;
    world.config.vms = { build: sshd.vm };
    world.config.projects.demo.vm = "build";
    await use(sshd);
    sshd.stop();
  },
});

async function logOf(world, role) {
  const rows = await world.sql(
    `SELECT text FROM "RunLog" JOIN "Run" ON id = "runId" WHERE role = '${role}' ORDER BY number, position`,
  );
  return rows.map((row) => row.text).join("");
}

suiteNeeding("sshd")("over SSH", () => {
  test("an agent asks for a reimage, and the item goes on from its parked work after vm ready", {
    tags: "long",
  }, async ({ world, sshd }) => {
    const journal = join(world.folder, "toolchain-runs");
    sshd.vm.toolchain = [`echo ran >>${journal}; mkdir -p .local/bin; ln -s /bin/echo .local/bin/compiler`];
    const reimage = { status: "reimage", reason: "The disk is failing." };
    world.agent.script({
      implement: [
        { write: { "half.txt": "Half done.\n" }, result: reimage },
        { read: ["half.txt"], shell: "compiler works" },
      ],
    });
    await world.up();
    const issue = await world.approvedIssue();
    await issue.waitsFor("vm");
    await issue.hears("The disk is failing.");
    const parked = "forgehand/issue-1/parked-m1-1";
    await until("the parked branch", async () =>
      (await apiOf("operator").get(`/repos/${world.repository.fullName}/branches`)).some(({ name }) => name === parked),
    );
    expect(await world.file("half.txt", parked)).toBe("Half done.\n");

    sshd.reimage();
    await issue.say("vm ready build");

    await issue.hears(sshd.fingerprint());
    await issue.waitsFor("merge");
    expect(readFileSync(journal, "utf8")).toBe("ran\nran\n");
    expect(world.agent.runs("implement").map((run) => run.seen)).toEqual([{}, { "half.txt": "Half done.\n" }]);
    expect(await world.file("half.txt", "forgehand/issue-1/m1-1")).toBe("Half done.\n");
  });

  test("a VM with reimage commands is rebuilt, and its item goes on with no person once it has booted", {
    tags: "long",
  }, async ({ world, sshd }) => {
    world.config.lease = SHORT_LEASE;
    const [begun, wiped] = ["begun", "wiped"].map((name) => join(world.folder, name));
    sshd.vm.reimage = [`echo ran >>${begun}; until [ -e ${wiped} ]; do sleep 0.2; done`];
    sshd.vm.limits = { memory: "200MiB" };
    world.agent.script({
      implement: [
        { write: { "half.txt": "Half done.\n" }, result: { status: "reimage", reason: "The disk is failing." } },
        { read: ["half.txt"], shell: "perl -e 'vec($held, 300 * 2**20, 8) = 1; sleep 600'" },
      ],
    });
    await world.up();
    const issue = await world.approvedIssue();
    await issue.hears("is being rebuilt");
    await until("the reimage", () => existsSync(begun));

    sshd.goDown();
    sshd.reimage();
    const { connections } = sshd;
    writeFileSync(wiped, "");
    await until("tries to log in while it boots", () => sshd.connections > connections + 4);
    sshd.comeUp();

    await issue.hears(sshd.fingerprint());
    await issue.hears("memory limit of 200MiB");
    expect(readFileSync(begun, "utf8")).toBe("ran\n");
    expect(world.agent.runs("implement").at(-1).seen).toEqual({ "half.txt": "Half done.\n" });
  });

  test("a run survives a dropped connection and kill -9 of its executor, with no gap in its log", {
    tags: "long",
  }, async ({ world, sshd }) => {
    world.agent.script({ plan: [{ waitFor: "mishaps" }] });
    const forgehand = await world.up();
    const issue = await world.assignedIssue();
    async function logGrows() {
      const before = (await logOf(world, "plan")).length;
      await until("more of the log", async () => (await logOf(world, "plan")).length > before + 30);
    }

    await logGrows();
    const { connections } = sshd;
    sshd.goDown();
    await until("a failed try to connect", () => sshd.connections > connections);
    sshd.comeUp();
    await logGrows();
    await forgehand.crash();
    await world.up();
    await logGrows();
    world.agent.release("mishaps");
    await issue.waitsFor("approval");

    expect(world.agent.runs()).toHaveLength(1);
    expect(await world.sql(`SELECT blocks FROM "Vm"`)).toEqual([{ blocks: 0 }]);
    const log = await logOf(world, "plan");
    const ticks = [...log.matchAll(/^tick (\d+)$/gm)].map(([, tick]) => Number(tick));
    expect(ticks).toEqual(ticks.map((_, index) => index + 1));
    expect(log).toContain(`tick ${ticks.length}\nfinished plan`);
  });

  test("a failing toolchain, a changed key and an outage each block the VM, with the cause", { tags: "long" }, async ({
    world,
    sshd,
  }) => {
    world.config.lease = SHORT_LEASE;
    world.config.agents.script.env = { API_KEY: "very-secret-key" };
    const mended = join(world.folder, "agent", "mended");
    sshd.vm.toolchain = ["true", `[ -e ${mended} ] || { echo no mirror for very-secret-key; exit 7; }`];
    world.agent.script({ implement: [{ waitFor: "outage" }] });
    await world.up();
    const issue = await world.assignedIssue();

    const { message } = await world.problem("exited with 7");
    expect(message).toMatch(
      /The toolchain command `\[ -e .*` exited with 7\.\nWelcome\nWelcome\nno mirror for \[redacted\]$/,
    );
    await issue.waitsFor("vm");
    expect(world.agent.runs()).toEqual([]);
    world.agent.release("mended");
    await issue.say("vm ready build");
    await issue.waitsFor("approval");

    const trusted = sshd.fingerprint();
    sshd.changeHostKey();
    await issue.say("approve");
    await world.problem(`Its host key changed from ${trusted} to ${sshd.fingerprint()}`);
    await issue.waitsFor("vm");
    expect((await world.api("/api/vms")).vms).toMatchObject([{ name: "build", hostKey: trusted }]);
    expect(world.agent.runs("implement")).toEqual([]);
    await issue.say("vm ready build");
    // A run whose launch has not been recorded would go back to the queue.
    await until("its log", async () => (await logOf(world, "implement")).includes("tick"));

    sshd.goDown();
    await issue.hears("could not be reached over SSH");
    await issue.waitsFor("vm");
    world.agent.release("outage");
    sshd.comeUp();
    await issue.say("vm ready build");
    await issue.waitsFor("merge");
    expect(world.agent.runs("implement")).toHaveLength(1);
  });

  test("the real Claude Code plans and implements, and the VM never holds the forge's token", { tags: "long" }, async ({
    world,
    sshd,
    onTestFinished,
  }) => {
    const milestones = [{ title: "Say hello", description: "Add hello.txt." }];
    const search = `env; git remote -v; grep -rlE '[0-9a-f]{40}' ${sshd.workDir} -I --null | xargs -0 cat | grep -oE '[0-9a-f]{40}' | sort -u`;
    const model = await startScriptedModel({
      plan: [finish({ status: "plan", summary: "The project needs a greeting.", milestones })],
      implement: [
        shell(search),
        shell("echo hello > hello.txt && git add -A && git commit -m 'Say hello'"),
        finish({ status: "done", summary: "Added hello.txt." }),
      ],
    });
    onTestFinished(() => model.stop());
    world.config.agents.script = model.agent;
    world.config.projects.demo.checks = ["grep hello hello.txt"];
    await world.up();

    const issue = await world.approvedIssue();
    await issue.waitsFor("merge");

    expect(await world.file("hello.txt", "forgehand/issue-1/m1-1")).toBe("hello\n");
    const [found] = model.requests.at(-1).toolResults;
    expect(found).toContain(`HOME=${sshd.workDir}/runs/build/`);
    for (const secret of [world.config.forges.main.token, world.env.DATABASE_URL]) expect(found).not.toContain(secret);
    expect(existsSync(join(sshd.home, ".claude"))).toBe(false);
  });
});
