import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect as connectTo } from "node:net";
import { connect, deleteEndedGrants, findGrant, liveRuns, newGrantToken, storeGrant } from "@forgehand/db";
import { Grant } from "@forgehand/shared/domain";
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { connectToAny, offerGateway } from "../../services/gateway/src/replicas.ts";
import { log, send, shakeHands, startScene } from "../../services/gateway/src/testing/scene.ts";
import { createDatabase } from "../support/postgres.ts";
import { until } from "../support/until.ts";

let database;
let db;
beforeAll(async () => {
  database = await createDatabase(inject("postgresUrl"));
  db = connect(database.url, 10_000);
});
afterAll(async () => {
  await db.$disconnect();
  await database.drop();
});

test("a grant is void from the moment that its run's end is reported, and its token is not stored", async () => {
  const known = { forge: "main", forgeUrl: "", remoteId: randomUUID(), fullName: "a/b", project: "demo" };
  const item = await db.item.create({ data: { issue: 1, repository: { create: known } } });
  const data = { itemId: item.id, number: 1, vm: "local", role: "plan", spec: {}, state: "admitted" };
  const { id: runId } = await db.run.create({ data });
  const token = newGrantToken();
  const grant = Grant.parse({ runId, project: "demo", agent: "coder", hosts: [], sources: [], configDigest: "digest" });
  await storeGrant(db, token, grant);
  const report = (type) => db.executorReport.create({ data: { vm: "local", runId, payload: { type } } });
  const look = async () => [await findGrant(db, token), await liveRuns(db, [runId])];

  await report("started");
  await deleteEndedGrants(db);
  expect(await look()).toEqual([grant, [runId]]);
  expect(await findGrant(db, newGrantToken())).toBeNull();
  expect(JSON.stringify(await db.grant.findMany())).not.toContain(token);

  await report("ended");
  expect(await look()).toEqual([null, []]);

  await db.executorReport.deleteMany();
  await db.run.update({ where: { id: runId }, data: { state: "ended" } });
  expect(await look()).toEqual([null, []]);
  await deleteEndedGrants(db);
  expect(await db.grant.count()).toBe(0);
});

async function startReplica() {
  const scene = await startScene();
  const port = createServer((_request, response) => response.end("another route"));
  await once(port.listen(0, "127.0.0.1"), "listening");
  const withdraw = await offerGateway({ db, log }, scene.gateway, port);
  onTestFinished(() => withdraw().then(() => port.close()));
  return { ...scene, port, withdraw };
}

test("registered gateways take turns, the others take over from a dead one, and the executor's own comes last", async () => {
  const [own, one, two] = [await startScene(), await startReplica(), await startReplica()];
  const connectToGateway = connectToAny({ db, log }, own.gateway);
  async function countsAfter(requests) {
    for (let sent = 0; sent < requests; sent++) {
      const { socket } = await shakeHands(await connectToGateway());
      await once((await send(socket)).resume(), "end");
      socket.destroy();
    }
    return [own, one, two].map(({ seen }) => seen.splice(0).length);
  }

  expect(await countsAfter(4)).toEqual([0, 2, 2]);
  one.port.close();
  expect(await countsAfter(4)).toEqual([0, 0, 4]);
  await two.withdraw();
  await until("the executor's own gateway", async () => (await countsAfter(1))[0] === 1);
});

test("a link leads to the gateway alone, and a run's token does not open one", async () => {
  const replica = await startReplica();
  const link = await connectToAny({ db, log }, null)();

  expect((await send(link, { method: "PUT", path: "/healthz" })).resume().statusCode).toBe(403);
  expect((await shakeHands(connectTo(replica.port.address().port, "127.0.0.1"))).status).toBe(403);
});
