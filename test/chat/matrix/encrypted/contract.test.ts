import { keyStore } from "@forgehand/chats";
import { connect } from "@forgehand/db";
import { beforeAll, inject } from "vitest";
import { matrixChat } from "../../../../packages/chats/src/matrix/index.ts";
import { createDatabase } from "../../../support/postgres.ts";
import { chatContract } from "../../contract.ts";
import { startEncryptedRoom } from "./room.ts";

let db;
beforeAll(async () => {
  const { url, drop } = await createDatabase(inject("postgresUrl"));
  db = connect(url, 10_000);
  return () => db.$disconnect().then(drop);
});

chatContract(startEncryptedRoom, (config) => matrixChat(config, null, keyStore({ db, config: { leaseMs: 10_000 } })));
