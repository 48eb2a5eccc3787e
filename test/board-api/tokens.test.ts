import { join } from "node:path";
import { expect, test } from "vitest";
import { createServer } from "../../apps/cli/src/http-server.ts";
import { backUp, restore } from "../../packages/db/src/backup/index.ts";
import { createToken, findToken, listTokens, revokeToken } from "../../packages/db/src/index.ts";
import { board } from "../../services/board/src/index.ts";
import { idOf, startBoard, TOKEN } from "./bench.ts";

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const withOperators = (operators) => ({
  operators: new Map(
    Object.entries(operators).map(([name, login]) => [name, { accounts: new Map([["main", login]]) }]),
  ),
});

test("a token is stored hashed, and revoking it ends its requests, logins and live events, and no other's", async () => {
  const { db, url, context } = await startBoard(1, { guarded: true });
  const { id, token } = await createToken(db, context.config, "lead");
  const other = await createToken(db, context.config, "lead");
  expect(JSON.stringify(await db.operatorToken.findMany())).not.toContain(token.slice(-32));

  const body = new URLSearchParams({ token });
  const login = await fetch(`${url}/login`, { method: "POST", body, redirect: "manual" });
  const session = { cookie: login.headers.get("set-cookie").split(";")[0], "sec-fetch-site": "same-origin" };
  async function me(headers) {
    const response = await fetch(`${url}/api/me`, { headers });
    return response.ok ? (await response.json()).operator : response.status;
  }
  const everyone = () => Promise.all([bearer(token), session, bearer(other.token), bearer(TOKEN)].map(me));
  expect(await everyone()).toEqual(["lead", "lead", "lead", null]);
  expect(await me(bearer(`${token}0`))).toBe(401);
  const streams = await Promise.all([bearer(token), session].map((headers) => fetch(`${url}/api/events`, { headers })));

  await revokeToken(db, context.config, id);
  expect(await everyone()).toEqual([401, 401, "lead", null]);
  for (const stream of streams) expect(await stream.text()).toContain("retry: ");
});

test("live events that are admitted while the configuration changes end, and are not served under the old one", async () => {
  const { db, context } = await startBoard(1);
  const { token } = await createToken(db, context.config, "lead");
  const app = createServer(context);
  app.addHook("preHandler", () => app.close());
  await (await board(context)).routes(app);
  const { statusCode, body } = await app.inject({ url: "/api/events", headers: bearer(token) });
  expect([statusCode, body]).toEqual([200, "retry: 1000\n\n"]);
});

test("a token does not outlast its operator, nor pass to another person of the same name", async () => {
  const { db } = await startBoard(1);
  const { token } = await createToken(db, withOperators({ ann: "Ann1" }), "ann");
  expect(await findToken(db, withOperators({ ann: "ann1" }), token)).toMatchObject({ operator: "ann" });
  for (const config of [withOperators({ bob: "ann1" }), withOperators({ ann: "ann2" })]) {
    expect(await findToken(db, config, token)).toBeNull();
    expect(await listTokens(db, config)).toMatchObject([{ state: "orphaned" }]);
  }
});

test("a restore keeps the backup's tokens, but not one that has been revoked since", async () => {
  const { db, databaseUrl, context, folder } = await startBoard(1);
  const { config } = context;
  const [kept, lost] = [await createToken(db, config, "lead"), await createToken(db, config, "lead")];
  const file = join(folder, "tokens.backup");
  await backUp(databaseUrl, file);
  await revokeToken(db, config, lost.id);
  await restore(databaseUrl, file);
  expect(await findToken(db, config, kept.token)).toEqual({ id: kept.id, operator: "lead" });
  expect(await findToken(db, config, lost.token)).toBeNull();
});

test("an operator can do nothing in another's name, and a retry and a dismissal record who did them", async () => {
  const { db, app, context } = await startBoard(1, { guarded: true });
  const { token } = await createToken(db, context.config, "lead");
  const refused = { project: "big", operator: "ann", allGates: false, channel: "board", refusal: "No." };
  const first = await db.workRequest.create({ data: { ...refused, key: "first", text: "Greet." } });
  const second = await db.workRequest.create({ data: { ...refused, key: "second", text: "Wave." } });
  const post = (secret, path, payload) =>
    app.inject({ method: "POST", url: `/api/${path}`, headers: bearer(secret), payload });

  const actions = {
    [`items/${idOf(1)}/messages`]: { text: "approve" },
    [`items/${idOf(1)}/replay`]: {},
    [`items/${idOf(1)}/redeliver`]: {},
    [`requests/${first.id}/retry`]: {},
    [`requests/${first.id}/dismiss`]: {},
    items: { project: "big", text: "Greet." },
    pause: {},
    unpause: {},
    "vms/local/block": {},
    "vms/local/ready": {},
  };
  for (const [path, body] of Object.entries(actions)) {
    const response = await post(token, path, { ...body, operator: "ann" });
    expect([path, response.statusCode, response.json().error]).toEqual([
      path,
      403,
      expect.stringContaining("You are lead"),
    ]);
  }
  expect([await db.event.count(), await db.vmCommand.count(), await db.workRequest.count()]).toEqual([1, 0, 2]);

  await post(token, `requests/${first.id}/retry`, {});
  expect(await db.workRequest.findUnique({ where: { key: `retry/${first.id}` } })).toMatchObject({
    operator: "ann",
    retriedBy: "lead",
  });
  await post(TOKEN, `requests/${second.id}/dismiss`, { operator: "lead" });
  expect(await db.dismissal.findUnique({ where: { requestId: second.id } })).toMatchObject({
    by: "lead with the administrator's token",
  });
});
