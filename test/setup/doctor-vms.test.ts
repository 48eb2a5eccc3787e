/** @module-tag long */
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fail } from "@forgehand/config";
import { withAppArmorRemedy } from "../../packages/runtimes/src/sandbox/apparmor.ts";
import { checkVm } from "../../apps/cli/src/doctor/vms.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startRefusingProvider, startScriptedModel } from "../support/scripted-model.ts";
import { startSshd } from "../support/sshd.ts";
import { freePort, until } from "../support/until.ts";
import { byCheck, configWith, newFolder } from "./support.ts";

const SHELL = { kind: "command", command: "sh" };

async function tryOn(box, coder = SHELL, records = []) {
  const config = await configWith({ vms: { box }, agents: { coder } });
  return byCheck(await checkVm(config, config.vms.get("box"), records, true));
}
const UNCONFINED = { sandbox: false };

/** A folder with a program of that name which fails. */
function withBroken(name, folder = newFolder()) {
  writeFileSync(join(folder, name), "#!/bin/sh\necho 'not allowed' >&2\nexit 1\n", { mode: 0o755 });
  return folder;
}

test("no sandbox is a warning, and one that does not start is a failure", async () => {
  expect((await tryOn(UNCONFINED)).sandbox).toMatch(/^warn: There is no sandbox/);
  vi.stubEnv("PATH", `${withBroken("bwrap")}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await tryOn({ sandbox: true })).toEqual({
    sandbox: expect.stringMatching(/^fail: .*bubblewrap does not work here.*not allowed/),
    agent: "skip: Not tried, since vms.box fails.",
  });
});

test("a VM without a working Perl fails by that name, with or without the sandbox", async () => {
  vi.stubEnv("PATH", `${withBroken("perl")}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  for (const sandbox of [true, false]) {
    expect((await tryOn({ sandbox })).sandbox).toMatch(
      /^fail: Every run needs Perl.*not allowed.*apt install perl-base/,
    );
  }
});

test("the limits of a run are shown, with the means that holds them", async () => {
  const { limits } = await tryOn({ ...UNCONFINED, limits: { memory: "8GiB", cpus: 4, processes: 2048 } });
  expect(limits).toMatch(/^ok: .* 8GiB of memory, 4 of the processors and 2048 processes\. .*(watcher|cgroup holds)/);
});

suiteNeeding("bwrap")("with the configuration in the user's home, as under the systemd unit", () => {
  test("an agent that is installed in that home starts, and cannot read the configuration", async () => {
    const config = await configWith({ vms: { box: {} }, agents: { coder: { kind: "claude" } } });
    const home = dirname(config.file);
    writeFileSync(config.file, "");
    for (const folder of ["bin", "share/claude"]) mkdirSync(join(home, ".local", folder), { recursive: true });
    const script = `#!/bin/sh\ntest -e '${config.file}' || echo '1.2.3, blind'\n`;
    writeFileSync(join(home, ".local/share/claude/1.2.3"), script, { mode: 0o755 });
    symlinkSync("../share/claude/1.2.3", join(home, ".local/bin/claude"));
    vi.stubEnv("HOME", home).stubEnv("PATH", `${home}/.local/bin:/usr/bin:/bin`);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(byCheck(await checkVm(config, config.vms.get("box"), [], false)).agent).toContain("1.2.3, blind");
  });
});

test("where AppArmor restricts user namespaces, the remedy is Ubuntu's profile for bubblewrap", async () => {
  const [failure, setting] = [fail("It does not work.", "Install it."), join(newFolder(), "restriction")];
  expect(await withAppArmorRemedy(failure, setting)).toEqual(failure);
  writeFileSync(setting, "0\n");
  expect(await withAppArmorRemedy(failure, setting)).toEqual(failure);
  writeFileSync(setting, "1\n");
  expect((await withAppArmorRemedy(failure, setting)).remedy).toContain("apparmor_parser -r /etc/apparmor.d/bwrap-");
});

test("a VM is not visited if no project uses it, or if its pinned host key cannot be read", async () => {
  const identityFile = join(newFolder(), "key");
  writeFileSync(identityFile, "", { mode: 0o600 });
  const spare = { kind: "ssh", host: "127.0.0.1", port: await freePort(), user: "build", identityFile };
  const config = await configWith({ vms: { box: UNCONFINED, spare }, agents: { coder: SHELL } });
  expect(byCheck(await checkVm(config, config.vms.get("spare"), [], true))).toEqual({
    ssh: "skip: No project uses it.",
  });
  expect(await tryOn(spare, SHELL, null)).toEqual({ ssh: expect.stringMatching(/^skip: .*pinned host key/) });
});

test("an agent's program that is missing or broken fails, and a program of one's own is not started", async () => {
  const folder = withBroken("cli");
  const agentOf = async (kind, ...command) => (await tryOn(UNCONFINED, { kind, command })).agent;
  expect(await agentOf("claude", join(folder, "none"))).toMatch(/^fail: .*not found.*@anthropic-ai\/claude-code/);
  expect(await agentOf("codex", join(folder, "cli"))).toMatch(/^fail: .*does not start there: not allowed/);
  expect(await agentOf("command", "no-such-agent")).toMatch(/^fail: .*no-such-agent was not found/);
  expect(await agentOf("command", "sh", join(folder, "agent.sh"))).toMatch(/^fail: .*agent\.sh cannot be read/);
  expect(await agentOf("command", "touch", join(folder, "started"))).toMatch(/^ok/);
  expect(existsSync(join(folder, "started"))).toBe(false);
});

test("an ACP agent needs Node on its VM", async () => {
  const agent = { kind: "acp", command: "sh" };
  const env = { PATH: `${withBroken("node")}:${process.env.PATH}` };
  expect((await tryOn(UNCONFINED, agent)).agent).toMatch(/^ok/);
  expect((await tryOn(UNCONFINED, { ...agent, env })).agent).toMatch(/^fail: .*needs Node 20.*Install Node there/);
});

test("a login that the gateway cannot hold is a warning that says what it exposes", async () => {
  const codex = { kind: "codex", command: "no-such-agent" };
  expect((await tryOn(UNCONFINED, { ...codex, env: { CODEX_ACCESS_TOKEN: "a-plan's-token" } })).key).toMatch(
    /^warn: CODEX_ACCESS_TOKEN .*can read that ChatGPT token and reach chatgpt\.com/,
  );
  expect(await tryOn(UNCONFINED, { ...codex, env: { OPENAI_API_KEY: "an-api-key" } })).not.toHaveProperty("key");
});

suiteNeeding("bwrap")("in the sandbox", () => {
  test.each([
    ["agent", "ANTHROPIC_BASE_URL", /^ok: .*\d\.\d.*Claude Code/],
    ["codex", "OPENAI_BASE_URL", /^ok: .*codex.* \d\.\d+/],
  ])("the real %s's login works, is refused, or has no quota left", async (which, endpoint, version) => {
    const model = await startScriptedModel({});
    onTestFinished(() => model.stop());
    const agent = model[which];
    async function loginAt(status, type) {
      const provider = await startRefusingProvider(status, { type, message: "No." });
      onTestFinished(() => provider.stop());
      return (await tryOn({ sandbox: true }, { ...agent, env: { ...agent.env, [endpoint]: provider.url } })).login;
    }

    expect(await tryOn({ sandbox: true }, agent)).toEqual({
      sandbox: "ok: Bubblewrap starts a sandbox.",
      limits: expect.stringMatching(/^ok: Each run may use /),
      agent: expect.stringMatching(version),
      login: expect.stringMatching(/^ok: The model answered/),
    });
    expect(model.requests.length).toBeLessThanOrEqual(2);
    expect(await loginAt(401, "authentication_error")).toMatch(/^fail: The login is refused.*agents\.coder\.env/s);
    expect(await loginAt(429, "rate_limit_error")).toMatch(/^warn: .*quota is used up/);
    if (which === "agent") expect(await loginAt(404, "not_found_error")).toMatch(/^fail: The model did not answer/);
  });
});

suiteNeeding("sshd", "bwrap")("over SSH", () => {
  test("a VM's programs, host key, login and address", async () => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const record = {
      name: "box",
      hostKey: readFileSync(join(sshd.home, "../host-key.pub"), "utf8").trim(),
      setUpFor: "a",
      setupWanted: null,
    };
    const pinned = [record];
    const missing = { kind: "command", command: "no-such-agent" };

    expect(await tryOn(sshd.vm, SHELL, null)).toEqual({ ssh: expect.stringMatching(/^skip: .*pinned host key/) });
    expect(sshd.connections).toBe(0);
    expect(await tryOn(sshd.vm)).toEqual({
      ssh: expect.stringContaining(`${sshd.fingerprint()}, will be pinned`),
      limits: expect.stringMatching(/^ok: Each run may use /),
      agent: expect.stringMatching(/^ok/),
    });
    expect(readdirSync(join(sshd.workDir, "doctor"))).toEqual([]);
    await until("doctor's connections to close", () => sshd.openConnections() === 0);

    const installing = { ...sshd.vm, toolchain: "true" };
    expect((await tryOn(installing, missing)).agent).toMatch(/^warn: .*toolchain runs at the next start/);
    expect(await tryOn(installing, missing, pinned)).toEqual({
      ssh: expect.stringMatching(/^ok: .*is the pinned one/),
      limits: expect.stringMatching(/^ok/),
      agent: expect.stringMatching(/^fail: .*not found.*vms\.box\.toolchain/),
    });
    mkdirSync(join(sshd.home, ".local/bin"), { recursive: true });
    withBroken("git", join(sshd.home, ".local/bin"));
    expect((await tryOn(sshd.vm, SHELL, pinned)).agent).toMatch(/^fail: .*Install git on the VM/);

    sshd.putFirstOnPath(withBroken("bwrap"));
    expect((await tryOn(sshd.vm)).ssh).toMatch(/^fail: .*not allowed.*Install bubblewrap.*sandbox to false/);
    expect((await tryOn(installing)).ssh).toMatch(/^warn: .*toolchain runs at the next start/);
    expect((await tryOn({ ...sshd.vm, ...UNCONFINED })).ssh).toMatch(/^warn: .*There is no sandbox/);

    sshd.putFirstOnPath(withBroken("perl"));
    expect((await tryOn(sshd.vm)).ssh).toMatch(/^fail: Every run needs Perl/);

    sshd.changeHostKey();
    expect((await tryOn(sshd.vm, SHELL, pinned)).ssh).toMatch(/^fail: Its host key changed.*forgehand vm ready box/);
    sshd.refuseLogins();
    expect((await tryOn(sshd.vm)).ssh).toMatch(/^fail: .*Permission denied.*authorized_keys/);
    sshd.goDown();
    expect((await tryOn(sshd.vm)).ssh).toMatch(/^fail: SSH to .* failed.*vms\.box\.host/);
  });
});
