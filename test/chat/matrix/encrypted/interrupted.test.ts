// The adapter keeps no key in memory between calls, and saves none once a request has failed. So a request that is cut
// off leaves what a kill at that moment does.
import { keyStore, openChat } from "@forgehand/chats";
import { connect } from "@forgehand/db";
import { expect, inject, onTestFinished, test } from "vitest";
import { openLedger } from "../../../crashes/ledger.ts";
import { startForgeProxy } from "../../../support/forge-proxy.ts";
import { createDatabase } from "../../../support/postgres.ts";
import { draft, inboxOf } from "../../contract.ts";
import { startRoom } from "../room.ts";
import { olmDevice } from "./olm-device.ts";

const KEY_WRITES = [
  "account_data",
  "keys/upload",
  "keys/device_signing/upload",
  "keys/signatures/upload",
  "keys/claim",
  "sendToDevice",
  "send",
];

function writeIn({ method, path }) {
  if (method === "GET" || /\/(?:join|keys\/query)$/.test(path)) return null;
  return KEY_WRITES.find((write) => `${path}/`.includes(`/${write}/`)) ?? path;
}

test("a first post that is cut off before and after each of its writes shows once, and keys work both ways", async () => {
  const { url, drop } = await createDatabase(inject("postgresUrl"));
  const db = connect(url, 10_000);
  const room = await startRoom();
  const proxy = await startForgeProxy(room.config.url);
  const open = (more) => openChat({ ...room.config, ...more }, null, keyStore({ db, config: { leaseMs: 10_000 } }));
  const inbox = inboxOf(await open());
  onTestFinished(async () => {
    await inbox.stop();
    proxy.close();
    await room.close();
    await db.$disconnect().then(drop);
  });
  await room.encrypt();
  const lead = await olmDevice(room.matrix.users.lead, room.config.room, room.userId("bot"));

  const ledger = openLedger(KEY_WRITES);
  proxy.intercept("anything", async (request) => {
    const side = writeIn(request) && ledger.claim(writeIn(request));
    if (!side) return request.pass();
    if (side === "after") await request.forward();
    request.drop();
  });
  const post = async () => (await open({ url: proxy.url })).post(draft("first"));
  for (let cuts = 0; cuts < 2 * KEY_WRITES.length; cuts++) await expect(post()).rejects.toThrow("did not answer");
  const { id } = await post();

  expect(ledger.gaps()).toEqual({ owed: [], unlisted: [] });
  // A device that its owner had not signed would get another rating.
  expect(await lead.read(id)).toMatchObject({ content: { body: "This is first." }, shield: "UnverifiedIdentity" });
  expect((await room.matrix.events()).filter(({ type }) => type === "m.room.encrypted")).toHaveLength(1);
  await inbox.start();
  expect(await inbox.hears((await lead.say("secret")).id)).toMatchObject({ text: "secret" });
});
