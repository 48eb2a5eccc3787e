import { expect, inject, test } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { judgeSignIn } from "../../apps/cli/src/doctor/sign-in.ts";
import { apiOf } from "../support/issue.ts";
import { newcomerTo, refusal } from "./newcomer.ts";
import { lineOf, newRepository } from "./support.ts";

const { bot, writer } = inject("accounts");

test("init registers the sign-in with a token that may, and otherwise says how; doctor tries it", {
  tags: "long",
}, async () => {
  const place = { url: inject("gitea").url, repo: await newRepository() };
  async function init(flags) {
    const user = newcomerTo(place, bot.token);
    await user.init({ port: 8711, ...flags });
    const config = loadConfig(user.config, {});
    return { user, config, forge: config.forges.get("main") };
  }
  const callback = "http://127.0.0.1:8711/login/main/callback";

  const plain = await init();
  expect([plain.forge.oauth, plain.user.told()]).toEqual([null, expect.stringContaining(callback)]);
  expect((await init({ adminToken: writer.token, signIn: false })).forge.oauth).toBeNull();
  expect(await refusal(init({ adminToken: bot.token, signIn: true }))).toContain('user set to "Read and Write"');

  const { user, config, forge } = await init({ adminToken: writer.token });
  expect(await apiOf("writer").get("/user/applications/oauth2")).toMatchObject([
    { client_id: forge.oauth.clientId, redirect_uris: [callback], confidential_client: true },
  ]);
  expect(user.told() + user.read("forgehand.yaml")).not.toContain(forge.oauth.clientSecret);
  expect(user.read(".env")).not.toContain(writer.token);

  const doctor = async (oauth, server = config.server) =>
    lineOf(await judgeSignIn({ ...config, server }, { ...forge, oauth: { ...forge.oauth, ...oauth } }));
  expect(await doctor()).toMatch(/^ok: /);
  expect(await doctor({ clientSecret: "wrong" })).toMatch(/^fail: .*invalid client secret/);
  expect(await doctor({ clientId: "wrong" })).toMatch(/^fail: .*invalid_client/);
  expect(await doctor({}, { publicUrl: "http://127.0.0.1:8712" })).toMatch(/^fail: .*unexpected redirect URI/);
});
