// What a run needs to fetch packages: the hosts, the VM's own settings, and the way to the proxy.
import { readFileSync } from "node:fs";
import type { Config, ProjectConfig } from "@forgehand/config";
import { type BoxFiles, BRIDGE_PORT, type Confinement, type Machine } from "@forgehand/runtimes";
import { vmPorts } from "@forgehand/shared/domain";
import { assetPath } from "@forgehand/system/assets";
import type { Origin } from "../job/commits.ts";
import { readBaseSources } from "./base-sources.ts";
import { caFilesIn } from "./certificates.ts";
import type { Variables } from "./managers.ts";
import { hostsIn } from "./urls.ts";
import { caVariables, openProxyVariables, proxyVariables, QUICK_RETRIES } from "./variables.ts";
import { readVmSources, sourceVariablesIn, type VmSources } from "./vm-sources.ts";

const VM_SOURCES_KEPT_MS = 60_000;
const LOWEST_BRIDGED_PORT = 1024;
const CA_BUNDLE = "given/ca-bundle.pem";
const PRELOAD = "given/proxy-fetch.cjs";

/** `defaults` go below the variables of the project and the agent, and `overrides` gives those that go above them. */
export type RunNetwork = {
  /** The package sources that the VM is set up with. */
  sources: string[];
  files: BoxFiles;
  defaults: Variables;
  overrides: (chosen: Variables) => Variables;
};

const recent = new WeakMap<Config, Map<string, { at: number; found: VmSources }>>();

async function recentVmSources(config: Config, machine: Machine): Promise<VmSources> {
  const byMachine = recent.get(config) ?? new Map<string, { at: number; found: VmSources }>();
  recent.set(config, byMachine);
  const known = byMachine.get(machine.id);
  if (known && Date.now() - known.at < VM_SOURCES_KEPT_MS) return known.found;
  const found = await readVmSources(machine, [config.caFile ?? [], caFilesIn(process.env)].flat());
  byMachine.set(machine.id, { at: Date.now(), found });
  return found;
}

export async function planNetwork(config: Config, machine: Machine, confinement: Confinement): Promise<RunNetwork> {
  const { inside, isSealed } = confinement;
  const { hosts, files, variables, proxy, caBundle } = await recentVmSources(config, machine);
  return {
    sources: isSealed ? (config.replay?.withoutForge(hosts) ?? hosts).filter(canBeReached) : [],
    files: {
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`home/${path}`, text])),
      // A `cafile` in the VM's global npmrc would win over the variables. The repository's own still wins over this.
      ...(caBundle && { [CA_BUNDLE]: caBundle, "home/.npmrc": `${files[".npmrc"] ?? ""}cafile=~/../${CA_BUNDLE}\n` }),
      ...(isSealed && { [PRELOAD]: readFileSync(assetPath("assets", "node", "proxy-fetch.cjs")) }),
    },
    defaults: { ...QUICK_RETRIES, ...variables, ...(caBundle && caVariables(`${inside}/${CA_BUNDLE}`)) },
    overrides: (chosen) =>
      isSealed ? proxyVariables(BRIDGE_PORT, `${inside}/${PRELOAD}`, chosen) : openProxyVariables(proxy, chosen),
  };
}

/** The package sources that the project shows: in its variables and commands, and in its base commit. */
export async function projectSources(project: ProjectConfig, { cache, base }: Origin): Promise<string[]> {
  const configured = hostsIn(Object.values(sourceVariablesIn(project.env)).join("\n")).filter(canBeReached);
  const commands = [...(project.install?.run ?? []), ...project.setup, ...project.checks];
  return [...configured, ...(await readBaseSources(cache, base, commands))];
}

/** A port that cannot be bridged would fail every run, even those that fetch nothing from it. */
function canBeReached(entry: string): boolean {
  return vmPorts([entry]).every((port) => port >= LOWEST_BRIDGED_PORT);
}
