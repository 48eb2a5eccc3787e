import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { newFolder } from "../setup/support.ts";
import { test } from "../support/world.ts";

test("the status names a step that lasts, with its secrets masked, and drops it when the run ends", {
  tags: "long",
}, async ({ world }) => {
  const folder = newFolder();
  const waitFor = (name) => `until [ -e "$FLAGS/${name}" ]; do sleep 0.1; done`;
  const { token } = world.config.forges.main;
  Object.assign(world.config.projects.demo, {
    env: { FLAGS: folder },
    install: { run: [`${waitFor("installed")} # ${token}`], inputs: [] },
    checks: ["true", waitFor("checked")],
  });
  await world.up();
  const issue = await world.assignedIssue();

  const { body } = await issue.statusSays("(install) before planning.");
  expect(body).toContain(`I am running \`${waitFor("installed")} # [redacted]\``);
  writeFileSync(join(folder, "installed"), "");
  expect((await issue.statusSays("Waiting for approval")).body).not.toContain("install");

  await issue.approve();
  await issue.statusSays(`Now at \`${waitFor("checked")}\` (check 2 of 2).`);
  writeFileSync(join(folder, "checked"), "");
  await issue.waitsFor("merge");
});
