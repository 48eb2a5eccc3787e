import { expect } from "vitest";
import { runForgehand } from "../support/forgehand-process.ts";
import { issueOn } from "../support/issue.ts";
import { test } from "../support/world.ts";

test("each action names its operator, or the administrator, until a token is revoked", { tags: "long" }, async ({
  world,
}) => {
  await world.up();
  expect(await world.run("token", "create", "nobody")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("lead"),
  });
  const created = JSON.parse((await world.run("token", "create", "second", "--name", "laptop", "--json")).stdout);
  expect(created).toEqual({ id: expect.any(String), operator: "second", token: expect.any(String) });
  const { id, token } = created;
  const second = (...args) => runForgehand(args, { cwd: world.folder, env: { ...world.env, FORGEHAND_TOKEN: token } });

  await world.api("/api/items", { project: "demo", text: "Greet.", operator: "lead" });
  const issue = issueOn(world, 1);
  await issue.waitsFor("approval");
  expect((await issue.read()).body).toContain("lead asked for this through the API with the administrator's token.");

  await second("pause", "demo");
  await world.problem("demo was paused by second.");
  await world.api("/api/pause", {});
  await world.problem("Everything was paused by the administrator.");
  const headers = { authorization: `Bearer ${token}` };
  await world.request("/api/vms/local/block", { method: "POST", headers });
  await world.problem("The VM local is blocked by second.");

  const refused = await second("say", "demo#1", "approve rev-1", "--as", "lead");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("You are second") });
  await world.api("/api/items/demo%231/messages", { text: "status" });
  await world.api("/api/items/demo%231/replay", { operator: "lead" });
  expect(await second("say", "demo#1", "approve rev-1")).toMatchObject({ code: 0 });
  await issue.hears("second approved rev-1 on the command line.");
  expect((await world.api("/api/items/demo%231")).history.map(({ summary }) => summary)).toEqual(
    expect.arrayContaining([
      "lead made the request through the API with the administrator's token.",
      "the administrator wrote through the API.",
      "lead asked for a replay through the API with the administrator's token.",
      "second answered rev-1 on the command line.",
    ]),
  );

  const listed = (await world.run("token", "list")).stdout;
  expect(listed).toMatch(new RegExp(`${id} +second +laptop .* active`));
  expect(listed + world.log()).not.toContain(token);
  expect(await world.run("token", "revoke", id)).toMatchObject({ code: 0 });
  expect((await world.request("/api/me", { headers })).status).toBe(401);
  expect(await second("unpause")).toMatchObject({ code: 1, stderr: expect.stringContaining("FORGEHAND_TOKEN") });
});
