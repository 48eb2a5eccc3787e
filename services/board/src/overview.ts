import { packageVersion } from "@forgehand/system/assets";
import { createRedactor } from "@forgehand/shared/text";
import type { Context } from "@forgehand/queue";
import {
  countItems,
  listProblems,
  listSchedules,
  listUsage,
  projectScope,
  readOutcomes,
  storable,
} from "@forgehand/db";
import type { FastifyInstance } from "fastify";
import { refuseOn } from "./refusal.ts";
import { serve } from "./serve.ts";
import { listSetAside } from "./set-aside.ts";

/** What is read across items. */
export function serveOverview(app: FastifyInstance, { config, db }: Context): void {
  const version = packageVersion();
  const redact = createRedactor(config.secrets);

  async function paused() {
    const scopes = new Set((await db.pause.findMany({ select: { scope: true } })).map(({ scope }) => scope));
    const isPaused = (project: string | null) => scopes.has(projectScope(project));
    return { all: isPaused(null), projects: [...config.projects.keys()].filter(isPaused) };
  }

  serve(app, "readOverview", async ({ query: { project } }) => ({
    ...(await countItems(db, project && storable(project))),
    operators: [...config.operators.keys()],
    paused: await paused(),
    version,
  }));

  serve(app, "readUsage", async ({ query }) => ({
    rows: await listUsage(db, query).catch(refuseOn("bad_usage", 400)),
  }));

  serve(app, "readOutcomes", ({ query: { project, ...query } }) =>
    readOutcomes(db, { ...query, project: project && storable(project) }, redact).catch(refuseOn("bad_usage", 400)),
  );

  serve(app, "listSetAside", async () => ({ rows: await listSetAside(db) }));

  // The response's schema leaves out every setting that it does not name.
  serve(app, "listProjects", async () => ({ projects: [...config.projects.values()] }));

  serve(app, "listSchedules", async () => ({ schedules: await listSchedules(db) }));

  serve(app, "listProblems", async () => ({ problems: await listProblems(db) }));
}
