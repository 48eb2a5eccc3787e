import { type AgentConfig, agentNameFor, type ProjectConfig, SEALED } from "@forgehand/config";
import { type Grant, type Role, writes } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { cacheName, gitConfigOf } from "@forgehand/git";
import { requireProject } from "@forgehand/db";
import { fetchOrigin } from "../job/commits.ts";
import { authorOf } from "../job/committer.ts";
import { type Job, linkFolderOf } from "../job/job.ts";
import { findOversized, handOnOversized, withOversizedNote } from "../job/oversized.ts";
import { EMPTY_LOG } from "../log/capped.ts";
import type { Progress } from "../job/progress.ts";
import { planNetwork, projectSources } from "../network/index.ts";
import { stateKeyOf } from "../state/store.ts";
import { addBridge, planAccess } from "./access.ts";
import { agentFiles } from "./agent-files.ts";
import { projectEnvironment } from "./environment.ts";
import { planInstall } from "./install.ts";
import { tidyLacking } from "./lacking.ts";
import { planLfs } from "./lfs.ts";
import { stageFiles } from "./stage-files.ts";
import { fetchSubmodules } from "./submodules.ts";

/** `grants` are by their tokens. A run that has no need of the gateway has none. */
export type Prepared = { progress: Progress; grants: Map<string, Grant> };

/** Makes a draft of the run's box on its machine, ready to launch. */
export async function prepare(job: Job, draft: string, knownBase: string | null): Promise<Prepared> {
  const { config, spec, machine, handle } = job;
  const settings = requireProject(config, job.repository);
  const player = spec.role === "checks" ? null : agentFor(job, settings, spec.role);
  const oversized = await findOversized(job);
  const origin = await fetchOrigin(job, oversized?.base ?? knownBase);
  const configured = origin.isFork ? sealed(settings) : settings;
  const parties = { project: configured, agent: player };
  const author = writes(spec.role) ? await authorOf(job) : undefined;
  const submodules = await fetchSubmodules(job, origin);
  const lfs = await planLfs(job, origin, submodules);
  const lacking = tidyLacking(job, [...submodules.lacking, ...lfs.lacking]);

  await machine.requireSandbox?.();
  const { home, path, absolute } = await machine.survey();
  const cache = absolute(`${machine.cachesFolder}/${cacheName(job.repository)}`);
  const access = planAccess(config, parties, absolute(linkFolderOf(job)));
  const { project, agent, token, reach } = access;
  const paths = [path, project.env.PATH ?? [], agent?.env.PATH ?? []].flat();
  const box = absolute(handle.box);
  const confined = machine.confine(box, { program: agent?.command ?? [], paths, home, cache, reach });
  if (origin.isFork && !confined.isSealed) throw unsealedFork(job.run.vm);
  const network = await planNetwork(config, machine, confined);
  const { sources } = network;
  const more = confined.isSealed ? [...(spec.allowedHosts ?? []), ...(await projectSources(project, origin))] : [];
  const { confinement, hosts } = addBridge(access, confined, box, [...more, ...sources]);
  if (hosts) await job.links.keep(machine, linkFolderOf(job));
  const { inside, cacheInside } = confinement;
  const env = projectEnvironment(job, project, origin.base, { path, inside, network });
  const place = { box, cache, home, path, absolute, hosts: [...more, ...sources] };
  const install = await planInstall(job, configured, origin, place, { submodules, lacking });
  const vm = config.vms.get(job.run.vm);
  const files = {
    "control/owner": cacheName(job.repository),
    ...(author && { "given/git-user": gitConfigOf(author) }),
    ...network.files,
    ...install?.files,
    ...stageFiles({ spec, project, origin, confinement, env }, vm && { ...vm, slot: job.run.slot ?? 1 }),
    ...(agent &&
      spec.role !== "checks" &&
      (await agentFiles(job, {
        spec: oversized ? withOversizedNote(spec, project.limits.changeSize) : spec,
        project,
        agent,
        origin,
        confinement,
        env,
        lacking,
      }))),
  };
  const { cache: gitDir, base, start } = origin;
  const extras = { submodules: submodules.list, lfs: lfs.supply };
  await handle.prepare(draft, files, { gitDir, branch: spec.base, base, start, cache, cacheInside, ...extras });
  if (oversized) await handOnOversized(job, draft, oversized);

  const progress: Progress = {
    base,
    start,
    place: job.location,
    agent: agent && { kind: agent.kind, program: job.clean(agent.command[0] ?? "") },
    author,
    isSigned: author && project.commits.signingKeyFile !== null,
    stateKey: stateKeyOf(spec, agent),
    install: install?.progress,
    lacking: lacking.length > 0 ? lacking : undefined,
    setup: project.setup.map(job.clean),
    checks: agent ? [] : project.checks.map(job.clean),
    runMs: project.limits.runMs,
    idleMs: project.limits.idleMs,
    log: EMPTY_LOG,
    activity: { size: 0, at: 0 },
    isBridged: hosts !== null,
    restoresOversized: oversized ? true : undefined,
  };
  const grants = new Map<string, Grant>();
  const common = { runId: job.run.id, project: project.name, sources };
  if (hosts) grants.set(token, { ...common, agent: agent?.name ?? null, hosts });
  if (install?.hosts) grants.set(install.token, { ...common, agent: null, hosts: install.hosts });
  return { progress, grants };
}

/** `network: open` is for the project's own code. */
function sealed(project: ProjectConfig): ProjectConfig {
  return project.network.kind === "sealed" ? project : { ...project, network: SEALED };
}

function unsealedFork(vm: string): Fault {
  const remedy = `Set \`sandbox: true\` for it, or push the commits to a branch of this repository.`;
  return new Fault("fork_unsealed", `A fork's code runs only in the sandbox, and the VM ${vm} has none. ${remedy}`);
}

function agentFor({ config }: Job, project: ProjectConfig, role: Role): AgentConfig {
  const name = agentNameFor(project, role);
  const agent = config.agents.get(name);
  if (!agent) throw new Fault("bad_config", `The configuration has no agent called "${name}".`);
  return agent;
}
