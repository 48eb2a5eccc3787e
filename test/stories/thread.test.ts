import { expect, inject } from "vitest";
import { test } from "../support/world.ts";

async function attach(world, comment, name) {
  const { login, password } = inject("accounts").writer;
  const body = new FormData();
  body.set("attachment", new Blob(["a log"]), name);
  const url = `${inject("gitea").url}/api/v1/repos/${world.repository.fullName}/issues/comments/${comment.id}/assets`;
  const response = await fetch(url, {
    method: "POST",
    body,
    headers: { authorization: `Basic ${btoa(`${login}:${password}`)}` },
  });
  expect(response.status).toBe(201);
  return `[${name}](/attachments/${(await response.json()).uuid})`;
}

test("writers' comments reach the planner and are frozen with the plan, and others' only when quoted", {
  tags: "long",
}, async ({ world }) => {
  const issue = await world.openIssue();
  const comment = await issue.say("A draft.", "writer");
  const first = {
    author: "writer",
    text: `It fails for an empty name: ${await attach(world, comment, "failing.log")}`,
  };
  await issue.editComment(comment, first.text, "writer");
  await attach(world, comment, "unlinked.log");
  await issue.say("A stranger's case.", "outsider");
  await issue.say("A stranger's advice.", "outsider");
  await issue.assign();
  await world.up();

  const { comment: plan } = await issue.waitsFor("approval");
  expect(plan.body).toContain("read 1 comment by writer. 2 comments by people without write access were left out.");
  expect(world.agent.runs()[0].task).toMatchObject({
    comments: [first],
    attachments: [{ name: "failing.log" }, { name: "unlinked.log" }],
  });
  expect(JSON.stringify(world.agent.runs())).not.toContain("stranger");

  const second = { author: "writer", text: "And for a name with a comma." };
  await issue.say(second.text, "writer");
  await issue.hears("1 comment by writer came or changed after the plan");
  await issue.say("revise\n> A stranger's case.");
  await issue.waitsFor("approval", { rev: 2 });
  expect(world.agent.runs("plan").map(({ task }) => [task.comments, task.feedback])).toEqual([
    [[first], []],
    [[first, second], ["> A stranger's case."]],
  ]);

  await issue.editComment(comment, "Slipped in by an edit.", "writer");
  await issue.say("Slipped in afterwards.", "writer");
  await issue.say("A stranger's advice again.", "outsider");
  await issue.statusSays("2 comments by writer; 1 comment by people without write access");
  await issue.say("approve");
  expect((await world.agent.started("implement")).task.comments).toEqual([first, second]);
  expect(JSON.stringify(world.agent.runs())).not.toMatch(/Slipped in|stranger's advice/);
});
