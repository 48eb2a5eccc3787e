import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { GITEA_VERSION } from "../../apps/demo/src/gitea/release.ts";
import { SERVICE_NAMES } from "../../apps/cli/src/services.ts";
import { suiteNeeding } from "../support/programs.ts";
import { inContext } from "./dockerfile.ts";

const read = (path) => readFileSync(assetPath(path), "utf8");

/** Follows the manual: copies the two examples and fills in each blank, except the one named. */
function deployment(blank) {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-compose-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const fill = (line, name) => (name === blank ? line : `${line}test-only-${name}`);
  writeFileSync(join(folder, ".env"), read("deploy/env.example").replace(/^(\w+)=$/gm, fill));
  copyFileSync(assetPath("deploy/forgehand.example.yaml"), join(folder, "forgehand.yaml"));
  copyFileSync(assetPath("docker-compose.yml"), join(folder, "docker-compose.yml"));

  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, encoding: "utf8", timeout: 60_000 };
  const config = (...flags) => spawnSync("docker-compose", [...flags, "config", "--format", "json"], options);
  function services(...flags) {
    const { status, stdout, stderr } = config(...flags);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return JSON.parse(stdout).services;
  }
  return { folder, config, services };
}

suiteNeeding("docker-compose")("docker-compose.yml", () => {
  test("each service has a container that runs its `serve` command, with an init process and a health check", () => {
    const services = deployment().services();
    expect(Object.keys(services).sort()).toEqual([...SERVICE_NAMES, "postgres", "redis"].sort());
    for (const name of SERVICE_NAMES) {
      expect(services[name]).toMatchObject({
        command: ["serve", name],
        init: true,
        healthcheck: { test: expect.arrayContaining([expect.stringContaining("/healthz")]) },
        depends_on: { postgres: { condition: "service_healthy" }, redis: { condition: "service_healthy" } },
      });
      expect(read("Dockerfile")).toContain(` AS ${services[name].build.target}\n`);
    }
  });

  test.each(["POSTGRES_PASSWORD", "REDIS_PASSWORD", "FORGEHAND_TOKEN"])("it is refused without %s", (name) => {
    const { status, stderr } = deployment(name).config();
    expect(status).not.toBe(0);
    expect(stderr).toContain(`${name} is missing a value`);
  });

  test("the example configuration loads in a container's environment, and fits its ports and volumes", () => {
    const { folder, services } = deployment();
    const { executor, board } = services();
    rmSync(join(folder, ".env"));

    const config = loadConfig(join(folder, "forgehand.yaml"), executor.environment);

    const token = "test-only-FORGEHAND_TOKEN";
    expect(config.server).toMatchObject({ host: "0.0.0.0", port: board.ports[0].target, token });
    expect(config.databaseUrl).toBe("postgres://forgehand:test-only-POSTGRES_PASSWORD@postgres:5432/forgehand");
    expect(config.redisUrl).toBe("redis://:test-only-REDIS_PASSWORD@redis:6379");
    const mounted = [config.file, config.dataDir].map((path) => path.replace(folder, "/srv/forgehand"));
    expect(executor.volumes.map(({ target }) => target)).toEqual(mounted);
  });

  test("the gateway can be scaled: it has no published port and no data", () => {
    const { gateway } = deployment().services();
    expect(gateway.ports).toBeUndefined();
    expect(gateway.volumes).toMatchObject([{ target: "/srv/forgehand/forgehand.yaml", read_only: true }]);
  });

  test("Redis keeps its data, never evicts and has a password", () => {
    const { redis } = deployment().services();
    expect(redis.command.join(" ")).toBe(
      "redis-server --appendonly yes --maxmemory-policy noeviction --requirepass test-only-REDIS_PASSWORD",
    );
    expect(redis.volumes).toMatchObject([{ type: "volume", target: "/data" }]);
  });

  test("the gitea profile adds the tested Gitea, and nothing is published beyond loopback", () => {
    const services = deployment().services("--profile", "gitea");
    expect(services.gitea.image).toContain(`:${GITEA_VERSION}-`);
    expect(services.gitea.environment).toMatchObject({
      GITEA__webhook__ALLOWED_HOST_LIST: "intake",
      GITEA__security__ALLOWED_HOST_LIST: "intake",
    });
    const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
      ports.map((port) => `${name} ${port.host_ip}`),
    );
    expect(published.sort()).toEqual(["board 127.0.0.1", "gitea 127.0.0.1", "intake 127.0.0.1"]);
  });
});

test("the executor's image has the Claude Code that the tests run", () => {
  const version = JSON.parse(read("test/agent-clis/package.json")).dependencies["@anthropic-ai/claude-code"];
  expect(read("Dockerfile")).toContain(`ARG CLAUDE_CODE_VERSION=${version}\n`);
});

test("no secret or data is in the images' context", () => {
  const secrets = [
    ".env",
    "services/board/.env.local",
    "forgehand.yaml",
    "forgehand.yaml.bak",
    ".forgehand/server-token",
  ];
  expect([...secrets, "before-upgrade.backup", "package.json"].filter(inContext)).toEqual(["package.json"]);
});
