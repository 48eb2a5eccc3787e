import { createHash } from "node:crypto";
import type { ProjectConfig } from "@forgehand/config";
import type { Submodules } from "@forgehand/git";
import { type BoxFiles, installBoxIn, installFiles, setupKey } from "@forgehand/runtimes";
import type { Origin } from "../job/commits.ts";
import { type Job, linkFolderOf } from "../job/job.ts";
import type { Progress } from "../job/progress.ts";
import { planNetwork } from "../network/index.ts";
import { addBridge, planAccess } from "./access.ts";
import { projectEnvironment } from "./environment.ts";
import { listInputs } from "./install-inputs.ts";

/** The run's own, as the VM names them. `hosts` are those that it may reach beyond its project's and its login's. */
type Place = { box: string; cache: string; home: string; path: string; hosts: string[]; absolute: Absolute };
type Absolute = (folder: string) => string;

/** It has a token of its own, which leads to no model. `hosts` is null if it has no need of the gateway. */
type Install = { files: BoxFiles; progress: Progress["install"]; token: string; hosts: string[] | null };

/** What the VM needs to find the result of the project's `install`, or to build it. Null if the project has none. */
export async function planInstall(
  job: Job,
  configured: ProjectConfig,
  { cache: gitDir, base, start, isFork }: Origin,
  place: Place,
  { submodules, lacking }: { submodules: Submodules; lacking: { path: string }[] },
): Promise<Install | null> {
  const { config, machine, spec } = job;
  const { install } = configured;
  if (!install) return null;
  const inputs = await listInputs(gitDir, base, install.inputs);
  const isOwn =
    isFork || submodules.areMoved || (start !== base && inputs !== (await listInputs(gitDir, start, install.inputs)));

  const { cache, home, path } = place;
  const box = installBoxIn(place.box);
  const access = planAccess(config, { project: configured, agent: null }, place.absolute(linkFolderOf(job)));
  const { project, token, reach } = access;
  const confined = machine.confine(box, {
    program: [],
    paths: [path, project.env.PATH ?? []].flat(),
    home,
    cache,
    reach,
  });
  const network = await planNetwork(config, machine, confined);
  const { confinement, hosts } = addBridge(access, confined, box, place.hosts);
  const env = projectEnvironment(job, project, base, { path, inside: confinement.inside, network });

  const vm = config.vms.get(job.run.vm);
  const toolchain = [vm && setupKey(job.vm?.generation ?? 0, vm), job.vm?.generation ?? 0, path];
  const sources = Object.entries(network.files).filter(([name]) => name.startsWith("home/"));
  const state = [install.run, inputs, configured.env, spec.base, toolchain, sources, confined.command.length > 0];
  // The globs do not see into a submodule, so each one counts as an input.
  const supplied = submodules.list.flatMap(({ path: folder, commit, content }) => (content ? [folder, commit] : []));
  // What was built without a file is not reused once that file can be had.
  const without = lacking.map((each) => each.path);
  const unmatched = inputs === "" && install.inputs.length > 0 ? "no file matches install.inputs" : null;
  const files = installFiles({
    commands: install.run,
    key: createHash("sha256")
      .update(JSON.stringify([...state, ...supplied, ...without]))
      .digest("hex")
      .slice(0, 32),
    checkout: { branch: spec.base, base, commit: isOwn ? start : base, cache, submodules: submodules.list },
    confinement,
    variables: { ...env.chosen, ...env.fixed(env.chosen) },
    files: network.files,
    maxBytes: vm?.installCache ?? 0,
    note: isFork ? "this run's commit is from a fork" : isOwn ? "this run's commit changes the inputs" : unmatched,
  });
  return { files, progress: { commands: install.run.map(job.clean), isOwn }, token, hosts };
}
