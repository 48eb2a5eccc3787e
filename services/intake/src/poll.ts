// The poll queue has a group for each forge, which recurs, and one for each project whose repository is due to be read.
import type { Forges } from "@forgehand/forges";
import { type Context, serveLeasedGroups } from "@forgehand/queue";
import { FORGE_POLL_PREFIX, Prisma } from "@forgehand/db";
import { pollForge } from "./poll-forge.ts";
import { dueProjects, pollRepository } from "./poll-repository.ts";

/** A start can find every repository due. A sweep wakes this many, so that no poll waits behind them all. */
const READ_AT_ONCE = 200;

export function servePolls(context: Context, forges: Forges): Promise<void> {
  const projects = [...context.config.projects.values()];
  const forgeGroups = [...new Set(projects.map(({ forge }) => FORGE_POLL_PREFIX + forge))];
  return serveLeasedGroups(context, {
    queue: "poll",
    concurrency: 8,
    // One that is failing has a lease, and must not use up the places.
    due: Prisma.sql`
      SELECT unnest(${forgeGroups}::text[]) AS name UNION ALL (
        SELECT name FROM (${dueProjects(context, projects)}) AS project
        WHERE NOT EXISTS (SELECT 1 FROM "Lease" WHERE queue = 'poll' AND "groupName" = project.name)
        ORDER BY "dueAt", "polledAt" LIMIT ${READ_AT_ONCE})`,
    work: (group, lease) =>
      group.startsWith(FORGE_POLL_PREFIX)
        ? pollForge(context, forges, group.slice(FORGE_POLL_PREFIX.length), lease)
        : pollRepository(context, forges, group, lease),
  });
}
