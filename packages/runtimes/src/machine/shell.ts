import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { quote } from "@forgehand/shared/text";
import { assetPath } from "@forgehand/system/assets";

/** Stands for the bridge's port in a variable or an argument. The kernel picks it, so the stage's shell fills it in. */
export const BRIDGE_PORT = "@forgehand-bridge-port@";

const shellWord = (text: string) => quote(text).replaceAll(BRIDGE_PORT, `'"$bridge_port"'`);

const scripts = new Map<string, string>();

export const readAsset = (...path: string[]) => readFileSync(assetPath("assets", "vm", ...path), "utf8");

/** Every checkout gets the LFS filter, since an agent may be the first to use LFS in a repository. */
const preludeOf = (name: string) =>
  name === "check-out" ? `lfs_filter=${quote(readAsset("lfs", "filter.pl"))}\n${readAsset("lfs", "configure.sh")}` : "";

/** A script from `assets/vm`, behind the `lib.sh` of its folder. */
export function vmScript(name: string): string {
  const script =
    scripts.get(name) ?? `${readAsset(dirname(name), "lib.sh")}\n${preludeOf(name)}${readAsset(`${name}.sh`)}`;
  scripts.set(name, script);
  return script;
}

/** A script that becomes one of the programs in `assets/vm/follow`. */
export function followScript(name: "look" | "watch"): string {
  const program = () => readAsset("follow", "lib.pl") + readAsset("follow", `${name}.pl`);
  const script = scripts.get(name) ?? `exec perl -e ${quote(program())} -- "$@"`;
  scripts.set(name, script);
  return script;
}

/** Shell lines that set variables. The names must be valid ones. */
export function assignments(values: Record<string, string | number>, keyword: "" | "export " = ""): string {
  return Object.entries(values)
    .map(([name, value]) => `${keyword}${name}=${shellWord(String(value))}\n`)
    .join("");
}

/** A shell line that makes these words the arguments. */
export function asArguments(words: string[]): string {
  return `set -- ${words.map(shellWord).join(" ")}\n`;
}
