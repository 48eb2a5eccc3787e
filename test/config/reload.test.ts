import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { createReloader } from "../../apps/cli/src/reload/reloader.ts";
import { serverToken, settingsOfRun } from "../../packages/config/src/index.ts";
import { createLogger } from "../../packages/observability/src/log/index.ts";
import { edited, load, SAMPLE, withProject } from "./sample.ts";

const certificate = (body) => `-----BEGIN CERTIFICATE-----\n${body}\n-----END CERTIFICATE-----\n`;

function watching(text = SAMPLE, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-reload-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const save = (content, name = "forgehand.yaml") => writeFileSync(join(folder, name), content);
  for (const [name, content] of Object.entries({ ...files, "forgehand.yaml": text })) save(content, name);
  const read = () => loadConfig(join(folder, "forgehand.yaml"), {});
  const scene = { folder, save, first: read(), applied: [], failures: [], duringRead: [] };
  const reloader = createReloader(scene.first, {
    log: createLogger({ secrets: [], env: { FORGEHAND_LOG_LEVEL: "silent" } }),
    load() {
      const config = read();
      scene.duringRead.shift()?.();
      return config;
    },
    async apply(config) {
      scene.applied.push(config);
      if (scene.failures.length > 0) throw new Error(scene.failures.shift());
    },
  });
  async function look(times = 2) {
    for (let done = 0; done < times; done++) await reloader.look(false);
  }
  return { ...scene, reloader, look };
}

test("a file is read once it has come to rest, or at once when asked, and a new comment applies nothing", async () => {
  const { save, look, applied, reloader } = watching();
  save(`# A comment.\n${SAMPLE}`);
  await look();
  save(withProject("base: trunk"));
  await look(1);
  expect(applied).toEqual([]);
  await look(1);
  save(withProject("base: stable"));
  await reloader.look(true);
  expect(applied.map(({ projects }) => projects.get("demo").base)).toEqual(["trunk", "stable"]);
});

test("a file that is written to while it is read is applied only when it is whole", async () => {
  const { save, look, applied, duringRead } = watching();
  save(withProject("base: tr"));
  duringRead.push(() => save(withProject("base: trunk")));
  await look(4);
  expect(applied.map(({ projects }) => projects.get("demo").base)).toEqual(["trunk"]);
});

test("a generated token that is replaced applies, though the file is the same", async () => {
  const { look, applied, first } = watching(`${SAMPLE}dataDir: data\n`);
  await look();
  const token = serverToken(first);
  await look(4);
  expect(applied).toMatchObject([{ digest: first.digest, secrets: expect.arrayContaining([token]) }]);
});

test("a link that is switched, as in a ConfigMap, and a renewed certificate both apply", async () => {
  const text = `${SAMPLE}caFile: ca/ca.pem\n`;
  const { folder, save, look, applied } = watching();
  for (const version of ["one", "two"]) {
    mkdirSync(join(folder, version));
    save(certificate(version), `${version}/ca.pem`);
    symlinkSync(version, join(folder, "next"));
    renameSync(join(folder, "next"), join(folder, "ca"));
    if (version === "one") save(text);
    await look(4);
  }
  expect(applied).toHaveLength(2);
});

test.each([
  ["a project", withProject("instructionsFile: notes.md")],
  ["defaults", `${SAMPLE}defaults: { instructionsFile: notes.md }\n`],
])("an edit of the instructionsFile of %s applies", async (_, text) => {
  const { save, look, applied } = watching(text, { "notes.md": "Use tabs." });
  await look();
  save("Use two spaces.", "notes.md");
  await look();
  expect(applied.map(({ projects }) => projects.get("demo").instructions)).toEqual(["Use two spaces."]);
});

test("keys that need a restart keep their values and are named, while the rest applies", async () => {
  const { save, look, applied, reloader, first } = watching();
  save(`${withProject("base: trunk")}server: { port: 9000 }\nlease: 5s\ndataDir: other\n`);
  save("REDIS_URL=redis://127.0.0.1:1\n", ".env");
  await look();
  expect(applied).toMatchObject([{ server: first.server, leaseMs: 10_000, dataDir: first.dataDir, redisUrl: null }]);
  expect(applied[0].projects.get("demo").base).toBe("trunk");
  expect(reloader.state().troubles).toEqual([expect.stringContaining("server.port, dataDir, lease, REDIS_URL needs")]);
});

test("a configuration that a service refuses is taken back, and tried again later", async () => {
  const { save, look, applied, failures, reloader, first } = watching();
  failures.push("No sandbox for forge-token-2.", "The database is away.");
  save(edited("forge-token-1", "forge-token-2"));
  await look();
  expect(applied.map(({ forges }) => forges.get("main").token)).toEqual(["forge-token-2", "forge-token-1"]);
  expect(reloader.state()).toEqual({ digest: first.digest, troubles: [expect.stringContaining("for [redacted].")] });

  save(SAMPLE);
  failures.push("The database is still away.");
  await look(22);
  expect(applied).toHaveLength(4);
  expect(reloader.state().troubles).toEqual([]);
});

test("tries of a refused configuration grow rarer, since each one starts the services again", async () => {
  const { save, look, applied, failures } = watching();
  save(withProject("base: trunk"));
  for (const [looks, total] of [
    [2, 2],
    [20, 4],
    [39, 4],
    [1, 6],
  ]) {
    failures.splice(0, 1, "No sandbox.");
    await look(looks);
    expect(applied).toHaveLength(total);
  }
});

test("replaced secrets stay masked, and a run finds the settings that it began with", async () => {
  const { save, look, applied, first } = watching();
  save(`${edited("forge-token-1", "forge-token-2")}    base: trunk\n`);
  await look();
  const [next] = applied;
  expect(settingsOfRun(next, first.digest).projects).toBe(first.projects);
  expect(settingsOfRun(next, "unknown").projects).toBe(next.projects);

  let { secrets } = first;
  const lines = [];
  const log = createLogger({ secrets: () => secrets, env: {}, stream: { write: (line) => lines.push(line) } });
  secrets = next.secrets;
  log.info("forge-token-1 forge-token-2");
  expect(JSON.parse(lines[0]).msg).toBe("[redacted] [redacted]");
});

test("replicas may differ in their folder and address, but not in a variable", () => {
  const text = edited("forge-token-1", "${TOKEN}");
  const { digest } = load(text, { env: { TOKEN: "forge-token-1" } });
  const own = `${text}dataDir: own\nserver: { host: 0.0.0.0, port: 1 }\n`;
  expect(load(own, { env: { TOKEN: "forge-token-1" } }).digest).toBe(digest);
  expect(load(text, { env: { TOKEN: "forge-token-2" } }).digest).not.toBe(digest);
});
