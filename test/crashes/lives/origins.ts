// Short lives for work that does not begin with a newly assigned issue, or is not approved by a person.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { apiOf, issueOn } from "../../support/issue.ts";
import { AS_OPENED, done, openTheirPull, pullOn, verdict } from "../../support/pull.ts";
import { onGitea } from "../forges.ts";

export async function personsPull(project) {
  const { agent, eventually, settled } = project;
  const forge = await onGitea(project);
  agent.script({
    review: [verdict("BLOCK", { text: "Mind the spelling.", path: "hello.txt", line: 1 })],
    repair: [{ write: { "hello.txt": "hello\n" }, waitFor: "pushed", silent: true, result: done("Spelt it right.") }],
  });
  const { pull, theirs } = await openTheirPull(forge);

  return async () => {
    await forge.say(pull.number, "@forgehand review");
    await eventually("the review", async () => (await forge.reviews(pull.number)).length > 0);
    await forge.say(pull.number, "@forgehand fix the spelling");
    await eventually("the repair", () => agent.runs("repair")[0]);
    const late = await pull.commit("late.txt", "Pushed during the repair.");
    agent.release("pushed");
    await forge.hears(pull.number, "Spelt it right.");
    await settled();

    expect(await pull.botReviews()).toMatchObject([
      { state: "COMMENT", commit_id: theirs, notes: [{ path: "hello.txt", position: 1 }] },
    ]);
    expect((await pull.history()).slice(0, 2).map(({ parents }) => parents)).toEqual([[late], [theirs]]);
    expect(await forge.file("hello.txt", await pull.head())).toBe("hello\n");
    expect(await forge.pulls()).toMatchObject([AS_OPENED]);
    await forge.expectSaid(pull.number, { status: "Forgehand status" }, "Spelt it right.");
    expect(project.rolesRun()).toEqual(["review", "repair"]);
  };
}

export async function forksPull(project) {
  const { name, world, settled } = project;
  const forge = await onGitea(project);
  const script = join(world.folder, "fix.sh");
  writeFileSync(script, `echo fixed >>hello.txt; echo '${JSON.stringify(done("Fixed."))}' >"$FORGEHAND_RESULT"`);
  world.config.agents[name].command = ["sh", script];
  world.config.vms[name].sandbox = true;
  const fork = await apiOf("outsider").post(`/repos/${forge.repository.fullName}/forks`, {});
  const { pull, theirs } = await openTheirPull(forge, { role: "outsider", from: fork.full_name });

  return async () => {
    await forge.say(pull.number, "@forgehand fix the greeting");
    await forge.hears(pull.number, "my change is in");
    await settled();

    const own = pullOn(forge, pull.number + 1);
    expect(await forge.pulls()).toMatchObject([
      { ...AS_OPENED, head: { sha: theirs } },
      { state: "open", body: expect.stringContaining(`Continues #${pull.number}`) },
    ]);
    expect((await own.history())[0].parents).toEqual([theirs]);
    expect(await forge.file("hello.txt", await own.head())).toBe("helo\nfixed\n");
    await forge.expectSaid(pull.number, { status: "Forgehand status" }, `#${own.number}`);
  };
}

export async function question(project) {
  const { name, world, agent, eventually, settled } = project;
  const forge = await onGitea(project);
  agent.script({ answer: [{ result: { status: "answer", summary: "In the README." } }] });

  return async () => {
    await world.api("/api/items", { project: name, text: "Where is the title?", isQuestion: true, operator: "lead" });
    await eventually("the record issue", async () => (await forge.issues()).length > 0);
    await forge.hears(1, "In the README.");
    await settled();

    expect(await forge.issues()).toMatchObject([{ number: 1, state: "closed" }]);
    await forge.expectSaid(1, { status: "Forgehand status" }, "In the README.");
    expect(project.rolesRun()).toEqual(["answer"]);
  };
}

export async function schedule(project) {
  const { settings, eventually, settled } = project;
  const forge = await onGitea(project);
  // Ticks go on coming while the record issue is in doubt.
  settings.schedules = { tidy: { cron: "*/2 * * * * *", text: "Add a greeting", owner: "second" } };
  settings.autoApprove = { maxMilestones: 1 };

  return async () => {
    await eventually("the record issue", async () => (await forge.issues()).length > 0);
    await forge.hears(1, "is ready for review");
    await settled();

    expect(await forge.issues()).toMatchObject([{ number: 1, body: expect.stringContaining("`tidy`") }]);
    const approval = "Approved by this project's `autoApprove` rule";
    await forge.expectSaid(1, { status: "Waiting for review" }, approval, "is ready for review");
    expect(await forge.pulls()).toMatchObject([{ body: expect.stringContaining("approved by autoApprove") }]);
    expect(project.rolesRun()).toEqual(["plan", "implement"]);
  };
}

/** The issue has a plan that the database knows nothing of, as after a restore, so the branch may have a pull request. */
export async function restored(project) {
  const forge = await onGitea(project);
  const issue = issueOn(
    forge,
    (await forge.ask("POST", "/issues", { title: "Add a greeting", body: "Hello." })).number,
  );
  await issue.say("<!-- forgehand:v1 ask/1 -->\n### Plan (rev-1)", "bot");

  return async () => {
    await issue.assign();
    await forge.hears(1, "### Plan (rev-2)");
    await issue.say("approve");
    await forge.hears(1, "is ready for review");
    await project.settled();

    await forge.expectSaid(1, { status: "Waiting for review" }, "(rev-1)", "### Plan (rev-2)", "is ready for review");
    expect(await forge.pulls()).toMatchObject([{ body: expect.stringContaining("plan [rev-2]") }]);
    expect(project.rolesRun()).toEqual(["plan", "implement"]);
  };
}
