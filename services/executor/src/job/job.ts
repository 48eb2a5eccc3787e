import type { RunSpec } from "@forgehand/shared/domain";
import type { Forges } from "@forgehand/forges";
import { cacheName } from "@forgehand/git";
import type { Context, Lease } from "@forgehand/queue";
import type { Repository, Run } from "@forgehand/db";
import type { Links, RunHandle, Watches } from "@forgehand/runtimes";
import type { Clean } from "../log/text.ts";
import type { RunOnVm } from "./locate.ts";
import type { Progress } from "./progress.ts";

/** One run, with all that a turn needs to work on it. */
export type Job = Context &
  RunOnVm & {
    forges: Forges;
    clean: Clean;
    links: Links;
    watches: Watches;
    lease: Lease;
    run: Run;
    /** As the turn began. It is stored before any launch, so a run without it has certainly not begun. */
    progress: Progress | null;
    spec: RunSpec;
    repository: Repository;
    handle: RunHandle;
  };

/** One for each repository, since Forgehands that share a VM's folder would refuse each other's runs. */
export const linkFolderOf = ({ machine, repository }: Pick<Job, "machine" | "repository">) =>
  `${machine.linksFolder}/${cacheName(repository)}`;
