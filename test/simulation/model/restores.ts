// The database goes back to a backup. The forge, the chat, the configuration and the clock do not.
import { storyOfItem } from "../story.ts";
import { addEvent, type Move, tick } from "../world.ts";
import { endRun } from "./vm.ts";

const MAX_RESTORES = 2;

const copyRows = (rows) => rows.map((row) => ({ ...row }));
const copyTable = (table) => new Map([...table].map(([key, row]) => [key, { ...row }]));

function backUp(world) {
  const { item, inbox, waiting, ledger, snapshots, stall, runs, vm, hearing, schedule } = world;
  const outbox = copyRows(world.outbox);
  const tables = {
    item,
    inbox: new Map(inbox),
    waiting: [...waiting],
    ledger: copyTable(ledger),
    snapshots: [...snapshots],
    outbox,
    unsent: [...outbox],
    chatOutbox: copyRows(world.chatOutbox),
    stall,
    runs: copyRows(runs),
    vm: { ...vm, orders: [...vm.orders], rivals: copyRows(vm.rivals), changed: true },
    hearing: { ...hearing, heard: new Map(hearing.heard), unrouted: [...hearing.unrouted] },
    schedule: schedule && { ...schedule, requests: copyRows(schedule.requests) },
  };
  world.backup = { tables, pulls: world.forge.pulls.map(({ recorded, reading }) => ({ recorded, reading })) };
  world.trace.push("a backup is made");
}

function restore(world, dice) {
  const { backup, forge, runs: forgotten } = world;
  Object.assign(world, backup.tables, { backup: null, restores: world.restores + 1, restoredAt: tick(world) });
  for (const [index, pull] of forge.pulls.entries())
    Object.assign(pull, backup.pulls[index] ?? { recorded: false, reading: null });
  world.story = storyOfItem(world.item);
  world.promises = world.judges.afterRestore(world);
  world.trace.push("THE BACKUP IS RESTORED");
  forge.unread = true;
  // Later moves would cover up what the restore itself leaves wrong.
  world.isLeftAlone = dice.chance(0.3);
  // The thread may lack an ask whose post is forgotten, or was made while the chat was away.
  world.hearing.missedUpTo = Number.POSITIVE_INFINITY;
  if (world.story.live) addEvent(world, `restored/${world.restores}`, { type: "restored" });
  for (const [index, run] of world.runs.entries()) {
    if (!run.slot || run.ended || !forgotten[index].ended) continue;
    run.isForgotten = true;
    endRun(world, run, { kind: "vanished" }, null);
  }
}

const hasNewPull = ({ backup, forge }) =>
  backup && forge.pulls.slice(backup.pulls.length).some(({ state }) => state === "open");
const mayBackUp = ({ backup, restores }) => !backup && restores < MAX_RESTORES;

export const restoreMoves: Move[] = [
  { weight: 4, possible: (world) => mayBackUp(world) && world.story.approval, play: backUp },
  { weight: 5, possible: hasNewPull, play: restore },
  { weight: 0.6, possible: mayBackUp, play: backUp },
  { weight: 0.5, possible: ({ backup }) => backup, play: restore },
];
