import { expect } from "vitest";
import { done, verdict } from "../../support/pull.ts";

/** From an assignment through the agent's review and a person's feedback to the merge. */
export async function merged(project, onForge) {
  const { name, agent, settings, eventually, settled } = project;
  const forge = await onForge(project, { ".github/CODEOWNERS": "* @writer\n" });
  Object.assign(settings, { reviewer: name, checks: ["test -f README.md"] });
  const notes = [1, 2].map((line) => ({ path: "greeting.txt", line, body: `Reword line ${line}.` }));
  agent.script({
    implement: [{ write: { "greeting.txt": "Hello,\ndear\nworld.\n" } }],
    review: [verdict("BLOCK", { text: "It needs a farewell.", path: "greeting.txt", line: 1 })],
    repair: [
      { write: { "farewell.txt": "Bye.\n" }, result: done("It says farewell.") },
      { write: { "reworded.txt": "Hi.\n" }, result: done("It is reworded.") },
    ],
  });

  const [issue, pull] = [1, 2];
  return async () => {
    await forge.assignIssue();
    await forge.hears(issue, "### Plan (rev-1)");
    const approval = await forge.say(issue, "approve");
    await forge.hears(issue, "is ready for review");
    await settled();
    await forge.requestChanges(pull, notes);
    await forge.hears(pull, "It is reworded.");
    await eventually("the last review", async () => (await forge.reviews(pull)).length >= 3);
    await settled();
    await forge.merge(pull);
    await eventually("the issue to close", async () => (await forge.issues())[0].state === "closed");
    await settled();

    await forge.expectSaid(issue, { status: "**Done.**" }, "### Plan (rev-1)", "is ready for review");
    await forge.expectSaid(pull, {}, "### Test evidence", "It says farewell.", "It is reworded.");
    expect(await forge.reactionsTo(approval)).toEqual(["+1"]);
    expect(await forge.pulls()).toMatchObject([{ draft: false, body: expect.stringContaining("plan [rev-1]") }]);
    const verdicts = (await forge.reviews(pull)).flatMap(({ body }) => /BLOCK|SHIP/.exec(body)?.[0] ?? []);
    expect(verdicts).toEqual(["BLOCK", "SHIP", "SHIP"]);
    const [finding, ...replies] = await forge.notes(pull);
    expect(finding.body).toBe("It needs a farewell.");
    expect(replies).toHaveLength(forge.hasThreads ? notes.length : 0);
    expect(new Set(replies.map((reply) => reply.in_reply_to_id)).size).toBe(replies.length);
    expect(await forge.askedToReview(pull)).toEqual(["operator", "writer"]);

    expect(await forge.file("farewell.txt", "main")).toBe("Bye.\n");
    expect(await forge.file("reworded.txt", "main")).toBe("Hi.\n");
    expect(project.rolesRun().join(" ")).toBe("plan implement review repair review repair review");
    for (const { body } of notes) expect(agent.runs("repair")[1].prompt).toContain(body);
  };
}
