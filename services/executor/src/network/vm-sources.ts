import { type Machine, readFiles, readVariables } from "@forgehand/runtimes";
import { CA_VARIABLES, caFilesIn, readCaBundle } from "./certificates.ts";
import { MANAGERS, PLACE_VARIABLES, SOURCE_VARIABLES, type Variables } from "./managers.ts";
import { hostsIn, withoutCredentials } from "./urls.ts";
import { PROXY_VARIABLES, proxyVariablesIn } from "./variables.ts";

const MAX_FILE_BYTES = 64 * 1024;
const SOURCE_VARIABLE = new RegExp(`^(${SOURCE_VARIABLES})$`, "i");
const WANTED_VARIABLES = [SOURCE_VARIABLES, PLACE_VARIABLES, PROXY_VARIABLES, ...CA_VARIABLES].join("|");
/** npm's and pip's own settings for a private CA. */
const CA_SETTING = /(?<=^(cafile|cert) ?= ?)\/.*/gm;

/** Where the VM's package managers fetch from, with no credentials. `files` are by their path in a run's HOME. */
export type VmSources = {
  hosts: string[];
  variables: Variables;
  files: Variables;
  proxy: Variables;
  caBundle: string | null;
};

/** Reads the managers' settings, since starting each of them to ask would take seconds. */
export async function readVmSources(machine: Machine, hostCaFiles: string[]): Promise<VmSources> {
  const found = await readVariables(machine, WANTED_VARIABLES);
  const places = Object.fromEntries(Object.entries(found).map(([name, value]) => [name.toUpperCase(), value]));
  const managers = MANAGERS.map((manager) => {
    const paths = [manager.system?.(places) ?? [], `${places.HOME}/${manager.file}`, manager.chosen?.(places) ?? []];
    return { manager, paths: [...new Set(paths.flat())] };
  });
  const rustupHome = places.RUSTUP_HOME ?? `${places.HOME}/.rustup`;
  const rustupSettings = `${rustupHome}/settings.toml`;
  const allPaths = [...managers.flatMap(({ paths }) => paths), rustupSettings];
  const texts = await readFiles(machine, allPaths, MAX_FILE_BYTES);

  const files: Variables = {};
  for (const { manager, paths } of managers) {
    const kept = withoutCredentials(manager.keep(paths.flatMap((path) => texts.get(path)?.replaceAll("\r", "") ?? [])));
    if (hostsIn(kept).length > 0) files[manager.file] = `${kept}\n`;
  }
  const variables = sourceVariablesIn(found);
  const caFiles = [...caFilesIn(places), ...([...texts.values()].join("\n").match(CA_SETTING) ?? [])];
  return {
    hosts: hostsIn([...Object.values(variables), ...Object.values(files)].join("\n")),
    // A run has a HOME of its own, where rustup would find no toolchain.
    variables: { ...variables, ...(texts.get(rustupSettings) && { RUSTUP_HOME: rustupHome }) },
    files,
    proxy: proxyVariablesIn(found),
    caBundle: await readCaBundle(machine, caFiles, hostCaFiles),
  };
}

export function sourceVariablesIn(variables: Variables): Variables {
  const named = Object.entries(variables).filter(([name]) => SOURCE_VARIABLE.test(name));
  return Object.fromEntries(named.map(([name, value]) => [name, withoutCredentials(value)]));
}
