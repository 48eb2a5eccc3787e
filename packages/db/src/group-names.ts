import { ROOM_GROUP_PREFIX } from "./chats.ts";
import type { QueueName } from "./wake-up.ts";
import { requestGroup } from "./requests.ts";
import type { Tx } from "./connect.ts";
import { itemLabel, labelOfItem } from "./items.ts";
import { VM_COMMANDS_GROUP } from "./vm-commands.ts";

/** On the poll queue, a forge's name follows this. Any other group is a project. */
export const FORGE_POLL_PREFIX = "forge/";

const MAX_REMEMBERED = 20_000;

async function nameOf(tx: Tx, queue: QueueName, group: string): Promise<string> {
  const [first = "", second] = group.split("/");
  switch (queue) {
    case "poll":
      return group.startsWith(FORGE_POLL_PREFIX) ? `The poll of the forge ${second}` : group;
    case "merges":
      return `The record of merges in ${group}`;
    case "hear":
      return `The chat ${group}`;
    case "vm":
      return group === VM_COMMANDS_GROUP ? "VM commands" : `VM ${group}`;
    case "gate":
      return group.startsWith(ROOM_GROUP_PREFIX) ? group.slice(ROOM_GROUP_PREFIX.length) : labelOfItem(tx, group);
    case "publisher":
      return group.startsWith(requestGroup("")) ? "New work" : labelOfItem(tx, group);
    case "chat":
      return second ? `${await labelOfItem(tx, second)} in ${first}` : `The chat ${group}`;
    case "sync": {
      const repository = await tx.repository.findUniqueOrThrow({ where: { id: Number(first) } });
      return itemLabel({ issue: Number(second), repository });
    }
    case "executor": {
      if (second) return `VM ${second}`;
      const run = await tx.run.findUniqueOrThrow({ where: { id: group }, select: { itemId: true, number: true } });
      return `${await labelOfItem(tx, run.itemId)} run ${run.number}`;
    }
  }
}

/** What people call each group, in the names of its jobs and in its problems. It never fails: the group's own name stands in. */
export function groupNames(tx: Tx): (queue: QueueName, group: string) => Promise<string> {
  const known = new Map<string, Promise<string>>();
  return (queue, group) => {
    const key = `${queue}/${group}`;
    if (known.size >= MAX_REMEMBERED) known.clear();
    const name =
      known.get(key) ??
      nameOf(tx, queue, group).catch(() => {
        known.delete(key);
        return group;
      });
    known.set(key, name);
    return name;
  };
}
