// What the executor gives a run as it starts: the project's checks, its variables, and the hosts that it may reach.
import { matchesHost, parseHost } from "@forgehand/shared/domain";

const SEALED = { command: [], inside: "/box", cacheInside: "/cache", linksInside: "/links", isSealed: true, files: {} };

export const KEY_PREFIX = "test-only-model-key";

/** Each place where a configuration can have a model's key, in turn. */
function configurationOf({ config }, number) {
  const [own, other] = ["coder", "critic"].map((name) => `${KEY_PREFIX}-${name}-${config.keys}`);
  const [projectEnv, env, command = []] = [
    [{}, { ANTHROPIC_API_KEY: own }],
    [{ ANTHROPIC_API_KEY: own }, {}],
    [{ TEST_KEY: other }, { ANTHROPIC_API_KEY: own, ANTHROPIC_CUSTOM_HEADERS: `x-key: ${own}` }],
    [{}, { OPENAI_API_KEY: own, HEADER: `Bearer ${own}` }, ["--key", own]],
  ][number % 4];
  const project = { env: projectEnv, network: { kind: "sealed", allow: config.hosts } };
  const agents = new Map([
    ["coder", { kind: "command", command: ["agent", ...command], env }],
    ["critic", { kind: "command", command: ["agent"], env: { OPENAI_API_KEY: other } }],
  ]);
  return { agents, projects: new Map([["app", project]]), replay: null };
}

export function equip(world, run) {
  const { number, role, allowedHosts = [] } = run.spec;
  const config = configurationOf(world, number);
  const parties = { project: config.projects.get("app"), agent: role === "checks" ? null : config.agents.get("coder") };
  const access = world.code.planAccess(config, parties, "/links");
  const { hosts } = world.code.addBridge(access, SEALED, "/box", allowedHosts);
  Object.assign(run, { hasChecks: world.policy.hasChecks, access, hosts });
}

export const mayReach = ({ hosts }, host) => hosts.some((entry) => matchesHost(parseHost(entry), { host, port: 443 }));
