import { settingsOfRun } from "@forgehand/config";
import { RunSpec } from "@forgehand/shared/domain";
import { openForges } from "@forgehand/forges";
import { removeRetiredCaches } from "@forgehand/git";
import {
  type Context,
  type GatewayAccess,
  type Lease,
  type NextTurn,
  serveLeasedGroups,
  type Service,
} from "@forgehand/queue";
import { itemLabel, Prisma, reimageGroup, setupGroup } from "@forgehand/db";
import { type Links, openLinks, openRun, openRuntimes, openWatches, setupOf, type Watches } from "@forgehand/runtimes";
import { requireApplied } from "./reports.ts";
import { watchRestingRuns } from "./resting.ts";
import { startRetention } from "./retention.ts";
import { reimageVm } from "./vm/reimage.ts";
import { setUpVm } from "./vm/setup.ts";
import { sweepGroup, sweepVm } from "./vm/sweep.ts";
import { createCleaner } from "./log/text.ts";
import { takeTurn } from "./turn.ts";
import { locateRun } from "./job/locate.ts";
import { Progress } from "./job/progress.ts";

/** Turns are short, except those that fetch a large repository, and these must not hold up the rest. */
const CONCURRENCY = 32;

/** Carries out admitted runs. Each run is a group of its own, as are each VM's setup, reimage and sweep. */
export const executor: Service<GatewayAccess> = async (context) => {
  // Runs' requests to their models travel over these, so they outlast a change of the configuration.
  const links = openLinks(context.connectToGateway);
  const watches = openWatches((why) => context.log.debug({ why }, "A VM's watcher was lost"));
  let resting = await serveRuns(context, links, watches);
  let retention = startRetention(context);
  return {
    async follow(next) {
      const earlier = resting;
      resting = await serveRuns(next, links, watches);
      earlier.stop();
      retention.stop();
      retention = startRetention(next);
    },
    stop() {
      retention.stop();
      resting.stop();
      watches.close();
      return links.close();
    },
  };
};

async function serveRuns(context: Context, links: Links, watches: Watches): Promise<{ stop(): void }> {
  const { config, db, log } = context;
  const runtimes = await openRuntimes(config);
  await removeRetiredCaches(context);
  const shared = {
    ...context,
    links,
    watches,
    forges: await openForges(context),
    clean: createCleaner(config.secrets),
  };

  function work(group: string, lease: Lease): Promise<NextTurn> {
    const vm = group.slice(group.indexOf("/") + 1);
    if (group === setupGroup(vm)) return setUpVm({ ...shared, runtimes, lease }, vm);
    if (group === reimageGroup(vm)) return reimageVm({ ...shared, runtimes, lease }, vm);
    return group === sweepGroup(vm) ? sweepVm(context, runtimes, vm) : workOnRun(group, lease);
  }

  async function workOnRun(id: string, lease: Lease): Promise<NextTurn> {
    watches.forget(id);
    await requireApplied(db, { runId: id });
    const run = await db.run.findUnique({
      where: { id },
      include: { progress: true, item: { select: { issue: true, repository: true } } },
    });
    if (!run) return { againInMs: null };
    const progress = run.progress?.vm === run.vm ? Progress.parse(run.progress.progress) : null;
    const located = await locateRun(context, runtimes, run.vm, progress?.place);
    return takeTurn({
      ...shared,
      config: run.state === "running" ? { ...config, ...settingsOfRun(config, progress?.configDigest) } : config,
      log: log.child({ item: itemLabel(run.item) }),
      lease,
      run,
      progress,
      spec: RunSpec.parse(run.spec),
      repository: run.item.repository,
      ...located,
      handle: openRun(located.machine, id),
    });
  }

  const needingSetup = [...config.vms.values()].filter(setupOf).map((vm) => vm.name);
  const due = Prisma.sql`
    SELECT id AS name FROM "Run" WHERE state IN ('admitted', 'running')
    UNION ALL SELECT ${setupGroup("")} || name FROM "Vm"
      WHERE "setupWanted" IS NOT NULL AND "blockReason" IS NULL AND name = ANY(${needingSetup}::text[])
    UNION ALL SELECT ${reimageGroup("")} || name FROM "Vm"
      WHERE reimaging AND name = ANY(${[...config.vms.keys()]}::text[])
    UNION ALL SELECT unnest(${[...config.vms.keys()].map(sweepGroup)}::text[])`;
  await serveLeasedGroups(context, { queue: "executor", concurrency: CONCURRENCY, due, work });
  return watchRestingRuns({ ...shared, runtimes });
}
