import type { ProjectConfig } from "@forgehand/config";
import type { Job } from "../job/job.ts";
import type { RunNetwork } from "../network/index.ts";

type Variables = Record<string, string>;

/** `fixed` is Forgehand's own, and goes last so that no setting replaces it. */
export type Environment = { chosen: Variables; fixed: (chosen: Variables) => Variables };

type Place = { path: string; inside: string; network: RunNetwork };

/** All that the project's commands get. An agent gets this and its own. */
export function projectEnvironment(job: Job, project: ProjectConfig, base: string, place: Place): Environment {
  return {
    chosen: {
      PATH: place.path,
      HOME: `${place.inside}/home`,
      ...packageCaches(`${place.inside}/home/.cache`),
      ...place.network.defaults,
      ...project.env,
    },
    fixed: (chosen) => ({
      ...place.network.overrides(chosen),
      FORGEHAND_RUN_ID: job.run.id,
      FORGEHAND_SLOT: String(slotOf(job)),
      FORGEHAND_BASE_SHA: base,
    }),
  };
}

/** Projects name databases and ports by it, so services that run beside a Forgehand count on from that one's slots. */
function slotOf({ config, run }: Job): number {
  return (run.slot ?? 1) + (config.outerDataDir ? (config.vms.get(run.vm)?.slots ?? 0) : 0);
}

/** Each run has its own, since what one run put in a shared cache would reach the checks of the next. */
function packageCaches(folder: string): Record<string, string> {
  return { XDG_CACHE_HOME: folder, npm_config_cache: `${folder}/npm`, GOMODCACHE: `${folder}/go-mod` };
}
