import { generateKeyPairSync } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { credentialsOf } from "./credentials.ts";

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
const app = { id: "1", privateKey: keys.privateKey.export({ type: "pkcs8", format: "pem" }) };

test("two servers whose installations have the same id are each asked once, and never get the other's token", async () => {
  const asked = [];
  function credentialsOn(server) {
    async function send(_token, { method }) {
      if (method === "POST") await sleep(asked.push(server) * 50);
      const data = method === "GET" ? { id: 7 } : { token: `for-${server}`, expires_at: "2999-01-01T00:00:00Z" };
      return { status: 200, body: Buffer.from(JSON.stringify(data)), header: () => null };
    }
    return credentialsOf({ config: { token: null, app }, urls: { rest: `https://${server}.invalid` }, send });
  }

  const [one, other] = [credentialsOn("one"), credentialsOn("other")];
  const tokens = await Promise.all([one, other, one, other].map((each) => each.tokenFor("/repos/team/shop")));
  expect(tokens).toEqual(["for-one", "for-other", "for-one", "for-other"]);
  expect(asked.toSorted((a, b) => a.localeCompare(b))).toEqual(["one", "other"]);
});
