// The box in which a run's supervisor has the project's `install` run. `assets/vm/install` has the programs.
import type { Submodule } from "@forgehand/git";
import { commandFiles } from "../machine/box.ts";
import type { BoxFiles } from "../machine/lifecycle.ts";
import type { Confinement } from "../machine/machine.ts";
import { asArguments, assignments, readAsset, vmScript } from "../machine/shell.ts";
import { submoduleFiles } from "../machine/submodules.ts";

/** What is installed depends on the versions of these, where the VM has them. */
const TOOLS = "node npm pnpm yarn bun deno python python3 uv poetry ruby bundle php composer go cargo rustc java cc";

export type InstallPlan = {
  commands: string[];
  /** Stands for all that the result depends on, as far as the executor knows it. */
  key: string;
  /** `commit` is `base` if the result is to be shared, and else the run's own. */
  checkout: { branch: string; base: string; commit: string; cache: string; submodules: Submodule[] };
  confinement: Confinement;
  variables: Record<string, string>;
  /** Further files, by their path in this box. */
  files: BoxFiles;
  /** For all of the VM's snapshots together. */
  maxBytes: number;
  /** For the log. */
  note: string | null;
};

/** The install's box lies within the run's, where the run's own sandbox does not show it. */
export const installBoxIn = (box: string) => `${box}/install`;

/** The files, by their path in the run's box. */
export function installFiles(plan: InstallPlan): BoxFiles {
  const { commands, checkout, confinement, variables } = plan;
  const { inside, command } = confinement;
  const settings = {
    install_key: plan.key,
    install_branch: checkout.branch,
    install_base: checkout.base,
    install_commit: checkout.commit,
    install_cache: checkout.cache,
    install_objects: `${confinement.cacheInside}/objects`,
    install_store: `${checkout.cache}/installs`,
    install_max_bytes: plan.maxBytes,
    install_inside: inside,
    install_sandbox: command.length > 0 ? "yes" : "no",
    install_path: variables.PATH ?? "",
    install_note: plan.note ?? "",
  };
  const files = {
    ...plan.files,
    ...confinement.files,
    ...submoduleFiles(checkout.submodules),
    "control/supervise.sh": readAsset("install", "supervise.sh"),
    "control/settings.sh": assignments(settings) + asArguments([...command, "perl", `${inside}/given/keeper.pl`]),
    "control/check-out.sh": vmScript("check-out"),
    "control/snapshots.pl": ["tree", "store", "main"].map((name) => readAsset("install", `${name}.pl`)).join("\n"),
    "control/programs": TOOLS.replaceAll(" ", "\n"),
    "given/keeper.pl": readAsset("keeper.pl"),
    "given/work.sh": vmScript("stages/install"),
    "given/settings.sh": assignments({ base: checkout.base, start: checkout.commit, writes: "no" }),
    "given/project-env.sh": assignments(variables, "export "),
    ...commandFiles("setup", commands),
    "out/step": "start\n",
  };
  return {
    ...Object.fromEntries(Object.entries(files).map(([path, content]) => [`install/${path}`, content])),
    "given/has-install": "",
  };
}
