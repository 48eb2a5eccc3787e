import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { expect, inject, onTestFinished, test } from "vitest";
import { judgeChat } from "../../apps/cli/src/doctor/chat.ts";
import { judgeDataDir, readRecords } from "../../apps/cli/src/doctor/postgres.ts";
import { judgeRedis } from "../../apps/cli/src/doctor/redis.ts";
import { takePort } from "../../apps/cli/src/doctor/server.ts";
import { startRoom as startMatrix } from "../chat/matrix/room.ts";
import { startRoom as startSlack } from "../chat/slack/room.ts";
import { createDatabase, query, withDatabase } from "../support/postgres.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startRedis } from "../support/redis.ts";
import { freePort } from "../support/until.ts";
import { configWith, doctor, lineOf, unique } from "./support.ts";

const server = inject("postgresUrl");
const postgresAt = async (url) => lineOf((await readRecords(await configWith({}, { DATABASE_URL: url }))).verdict);

async function newDatabase(options) {
  const { url, drop } = await createDatabase(server, options);
  onTestFinished(drop);
  return url;
}

test("Postgres that is away, refuses, has another encoding or another version's migrations", async () => {
  expect(await postgresAt(`postgres://u:p@127.0.0.1:${await freePort()}/x`)).toMatch(/^fail: .*cannot be reached/);
  expect(await postgresAt(withDatabase(server, "not_there"))).toMatch(/^fail: .*refused Forgehand/);

  const ascii = unique("ascii");
  await query(server, `CREATE DATABASE "${ascii}" ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0`);
  onTestFinished(() => query(server, `DROP DATABASE "${ascii}" WITH (FORCE)`));
  expect(await postgresAt(withDatabase(server, ascii))).toMatch(/^fail: .*SQL_ASCII, not UTF8/);

  const empty = await newDatabase({ migrated: false });
  expect(await postgresAt(empty)).toMatch(/^warn: .*forgehand migrate/);
  expect(await query(empty, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);

  const url = await newDatabase();
  expect(await postgresAt(url)).toMatch(/^ok/);
  await query(url, `INSERT INTO "Vm" (name, "hostKey") VALUES ('box', 'a key')`);
  await query(url, "DELETE FROM _prisma_migrations WHERE migration_name > '0002'");
  expect(await readRecords(await configWith({}, { DATABASE_URL: url }))).toMatchObject({
    verdict: { status: "warn" },
    vms: [{ name: "box", hostKey: "a key" }],
  });
  await query(url, "INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9999_later')");
  expect(await postgresAt(url)).toMatch(/^fail: .*newer release/);
});

test("what a running Forgehand has reported is passed on, without its secrets", async () => {
  const url = await newDatabase();
  await query(url, `INSERT INTO "Problem" (key, message) VALUES ('x', 'Stuck on ${inject("accounts").bot.token}.')`);
  expect((await doctor(await configWith({}, { DATABASE_URL: url }))).problem).toMatch(/^warn: Stuck on \[redacted\]\./);
});

test("before the first start, doctor creates no data folder", async () => {
  const config = await configWith();
  expect(await doctor(config)).toMatchObject({
    postgres: expect.stringMatching(/^ok/),
    data: expect.stringMatching(/^ok/),
  });
  expect(existsSync(config.dataDir)).toBe(false);
});

test("a data folder that cannot be made, and a port that something else has, fail", async () => {
  const config = await configWith({ dataDir: `${process.execPath}/data` });
  expect(lineOf(judgeDataDir(config))).toMatch(/^fail: .*cannot be written/);
  const other = createServer((_, response) => response.end("hello"));
  await once(other.listen(config.server.port, "127.0.0.1"), "listening");
  onTestFinished(() => other.close().closeAllConnections());
  expect(lineOf((await takePort(config, () => {})).verdict)).toMatch(/^fail: .*EADDRINUSE.*server\.port/);
});

suiteNeeding("redis-server")("Redis", () => {
  test("that is away, evicts keys or wants a password fails", async () => {
    expect(lineOf(await judgeRedis(`redis://127.0.0.1:${await freePort()}`))).toMatch(/^fail: .*ECONNREFUSED/);
    const { url, client } = await startRedis();
    expect(lineOf(await judgeRedis(url))).toMatch(/^ok/);
    await client.config("SET", "maxmemory-policy", "allkeys-lru");
    expect(lineOf(await judgeRedis(url))).toMatch(/^fail: .*allkeys-lru.*noeviction/);
    await client.config("SET", "requirepass", "a-password");
    expect(lineOf(await judgeRedis(url))).toMatch(/^fail: .*NOAUTH/);
  });
});

async function chatIn(start) {
  const room = await start();
  onTestFinished(() => room.close());
  async function judge(changes = {}, lead = { team: room.userId("lead") }) {
    const config = await configWith({
      chats: { team: { ...room.settings, ...changes } },
      operators: { lead: { main: "operator", ...lead } },
    });
    return lineOf(await judgeChat(config, config.chats.get("team")));
  }
  return { room, judge };
}

test("a Matrix room's token, members and encryption", async () => {
  const { room, judge } = await chatIn(startMatrix);
  expect(await judge()).toMatch(/^ok/);
  expect(await judge({ url: `http://127.0.0.1:${await freePort()}` })).toMatch(/^fail: .*chats\.team\.url/);
  expect(await judge({ token: "not-a-token" })).toMatch(/^fail: .*401.*chats\.team\.token/);
  expect(await judge({}, { team: "@absent:localhost" })).toMatch(/^warn: Not in the room: @absent:localhost/);
  expect(await judge({}, { team: room.userId("bot") })).toMatch(/^fail: .*both the bot and an operator/);
  expect(await judge({}, {})).toMatch(/^warn: No operator has an account here/);
  await room.encrypt();
  expect(await judge()).toMatch(/^ok: .*end-to-end encrypted/);
  await room.matrix.inRoom("lead", "POST", "/kick", { user_id: room.userId("bot") });
  expect(await judge()).toMatch(/^fail: The bot cannot join.*Invite/);
  expect(await room.botPosts()).toEqual([]);
});

test("a Slack channel's tokens, scopes and membership", async () => {
  const { room, judge } = await chatIn(startSlack);
  const { state, workspace } = room.slack;
  expect(await judge()).toMatch(/^ok/);
  expect(await judge({ botToken: "xoxb-wrong" })).toMatch(/^fail: .*chats\.team\.botToken/);
  expect(await judge({ appToken: "xapp-wrong" })).toMatch(/^fail: .*chats\.team\.appToken/);
  expect(await judge({ channel: "C0OTHER" })).toMatch(/^fail: .*channel_not_found/);
  state.scopes = state.scopes.filter((scope) => scope !== "chat:write");
  expect(await judge()).toMatch(/^fail: .*Add the bot scope chat:write/);
  state.isMember = false;
  expect(await judge()).toMatch(/^fail: .*\/invite/);
  expect(workspace.messages).toEqual([]);
});
