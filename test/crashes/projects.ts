// Each life has a project of its own, with its own agent and VM, so that many can share one installation.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scriptedAgent } from "../support/agent.ts";
import { until } from "../support/until.ts";

/** Many lives wait at once, mostly for a process that needs the processor to start. */
const EXTRA_PAUSE_MS = 700;

/** Effects with their projects. A chat's own group goes by the chat's name, which is its project's and `-chat`. */
export const EFFECTS_BY_PROJECT = `(
  SELECT e.*, coalesce(r.project, w.project, replace(e."groupName", '-chat', '')) AS project FROM "Effect" e
  LEFT JOIN "Item" i ON i.id = e."itemId" LEFT JOIN "Repository" r ON r.id = i."repositoryId"
  LEFT JOIN "WorkRequest" w ON w.id = e.payload->>'request') AS effects`;

const workLeftIn = (name) => `
  SELECT 1 FROM ${EFFECTS_BY_PROJECT} WHERE project = '${name}' AND ("doneAt" IS NULL OR "recheckAt" IS NOT NULL)
  UNION SELECT 1 FROM "Item" i JOIN "Repository" r ON r.id = i."repositoryId" WHERE r.project = '${name}' AND (
    i.id IN (SELECT "itemId" FROM "Run" WHERE state <> 'ended') OR i.id IN (
      SELECT "itemId" FROM "Event" WHERE "handledAt" IS NULL AND type NOT IN ('ask.reminder', 'ask.deadline', 'evidence.due')))`;

export function addProject(world, name, whenFinished) {
  const agent = scriptedAgent(join(world.folder, name));
  const settings = { vm: name, agent: name };
  world.config.agents[name] = { kind: "command", command: agent.command };
  world.config.vms[name] = { ...world.config.vms.local };
  world.config.projects[name] = settings;

  /** A wait goes on for as long as the kills do, and those are finite. */
  async function eventually(what, look) {
    const starts = world.processes.length;
    const isStillKilling = (error) => error.message.startsWith("Gave up") && world.processes.length > starts;
    return until(what, async () => (await look()) || sleep(EXTRA_PAUSE_MS)).catch((error) =>
      isStillKilling(error) ? eventually(what, look) : Promise.reject(error),
    );
  }

  return {
    name,
    world,
    agent,
    settings,
    whenFinished,
    eventually,
    /** The proxies before its forge and its chat. */
    fronts: [],
    rolesRun: () => agent.runs().map(({ role }) => role),
    /** Waits until nothing is left to do, second looks included. */
    settled: () => eventually(`${name} to settle`, async () => (await world.sql(workLeftIn(name))).length === 0),
  };
}
