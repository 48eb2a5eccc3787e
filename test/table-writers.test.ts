// Which service writes which table, read from the source. A write through a function of packages/db counts as the caller's.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

/** `queue` is packages/queue, which every service runs. `chats` is packages/chats, which writes under a lease. */
const OWNERS = {
  AgentState: "executor",
  Ask: "gate",
  Backoff: "queue",
  Charge: "gateway",
  Chat: "intake",
  ChatKeys: "chats",
  ChatPosition: "intake",
  Counter: "queue",
  Feed: "intake",
  Gateway: "gateway",
  Grant: "executor",
  ItemSearch: "gate",
  Lease: "queue",
  LfsObject: "executor",
  OperatorToken: "cli",
  Merge: "intake",
  Pause: "vm",
  RefusedHost: "gateway",
  Replica: "cli",
  Repository: "intake",
  ReviewSlot: "vm",
  Run: "vm",
  RunDiff: "executor",
  RunLog: "executor",
  RunProgress: "executor",
  Schedule: "intake",
  Session: "board",
  SpendRefusal: "gateway",
  Thread: "publisher",
  Vm: "vm",
  Watch: "intake",
};

/** One service hands these to another: some may add a row, and only one changes or deletes it. */
const HANDED_OVER = {
  Attachment: { addedBy: "intake", changedBy: "executor" },
  Bundle: { addedBy: "executor, publisher", changedBy: "executor" },
  Dismissal: { addedBy: "board, gate, intake", changedBy: "" },
  Item: { addedBy: "intake", changedBy: "gate" },
  PullRequest: { addedBy: "intake, publisher", changedBy: "intake" },
  WorkRequest: { addedBy: "board, gate, intake", changedBy: "publisher" },
};

/** Services ask each other through these, so anyone may add a row. Only those named change or delete one. */
const MAILBOXES = {
  ChatEvent: "gate, intake",
  Effect: "gate, publisher, queue, vm",
  Event: "gate, vm",
  ExecutorReport: "vm",
  Hint: "intake",
  // Whoever raises a problem also rewords and clears it.
  Problem: "board, cli, gate, intake, publisher, queue, vm",
  VmCommand: "vm",
};

const ROOT = new URL("../", import.meta.url);
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");
const TABLES = [...read("prisma/schema.prisma").matchAll(/^model (\w+)/gm)].map(([, name]) => name);

/**
 * Following a renamed chat is a migration, which runs at a start and changes the chat's name wherever it is stored.
 * An eval's rig stands in for intake and the publisher, in a throwaway database that neither of them uses.
 * Doctor's run fills its own through the rig's code.
 */
const NOT_A_SERVICE_WRITE = /\.test\.ts$|\/(testing|generated|backup|eval\/rig)\/|chat-renames\.ts$/;

const sourcesIn = (workspace) =>
  readdirSync(new URL(`${workspace}/src`, ROOT), { recursive: true })
    .map((path) => `${workspace}/src/${path}`)
    .filter((path) => path.endsWith(".ts") && !NOT_A_SERVICE_WRITE.test(path))
    .map(read);

function writesIn(source) {
  return TABLES.flatMap((table) => {
    const model = String.raw`\b(tx|db)\s*\.${table[0].toLowerCase()}${table.slice(1)}\s*\.`;
    const adds = new RegExp(`INSERT INTO "${table}"|${model}(create|upsert)`);
    const changes = new RegExp(`(UPDATE |DELETE FROM |raw\\(')"${table}"|${model}(update|upsert|delete)`);
    const write = { table, adds: adds.test(source), changes: changes.test(source) };
    return write.adds || write.changes ? [write] : [];
  });
}

const DB_FUNCTIONS = sourcesIn("packages/db").flatMap((source, file) =>
  source
    .split(/^(?=(?:export )?(?:async )?(?:function|const) )/m)
    .map((body) => ({ name: /(?:function|const) (\w+)/.exec(body)?.[1], body, file })),
);

/** The source, and every function of packages/db that it calls, directly or not. */
function withCallees(source) {
  const reached = new Set([{ body: source, file: null }]);
  // A set's iterator also visits what is added on the way.
  for (const caller of reached) {
    const called = new Set(caller.body.match(/\b\w+(?=\()/g));
    const inScope = DB_FUNCTIONS.filter(({ body, file }) => body.startsWith("export") || file === caller.file);
    for (const callee of inScope) if (called.has(callee.name)) reached.add(callee);
  }
  return [...reached].map(({ body }) => body);
}

const WRITES = ["apps", "packages", "services"]
  .flatMap((parent) => readdirSync(new URL(parent, ROOT)).map((writer) => ({ writer, folder: `${parent}/${writer}` })))
  .filter(({ writer }) => writer !== "db")
  .flatMap(({ writer, folder }) =>
    sourcesIn(folder)
      .flatMap((source) => (source.includes("@forgehand/db") ? withCallees(source) : source))
      .flatMap(writesIn)
      .map((write) => ({ ...write, writer })),
  );

function writersOf(table) {
  const writes = WRITES.filter((write) => write.table === table);
  const names = (some) => [...new Set(some.map(({ writer }) => writer))].sort().join(", ");
  const changedBy = names(writes.filter(({ changes }) => changes));
  if (table in HANDED_OVER) return { addedBy: names(writes.filter(({ adds }) => adds)), changedBy };
  return table in MAILBOXES ? changedBy : names(writes);
}

test("each table is written by the services that are named for it, and by no other", () => {
  const found = Object.fromEntries(TABLES.map((table) => [table, writersOf(table)]));
  expect(found).toEqual({ ...OWNERS, ...HANDED_OVER, ...MAILBOXES });
});
