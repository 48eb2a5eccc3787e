import { randomUUID } from "node:crypto";
import { expect } from "vitest";

/** The shortest way from an assignment to a merge, with files that Git LFS stores. */
export async function withLfs(project, onForge) {
  const { agent, eventually, settled } = project;
  const forge = await onForge(project, { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" });
  // An object that has landed is not sent again, from any repository, so each kill that follows one needs another.
  const art = Object.fromEntries([1, 2, 3, 4].map((number) => [`${number}.bin`, `Art ${number} ${randomUUID()}`]));
  agent.script({ implement: [{ write: art }] });

  const [issue, pull] = [1, 2];
  return async () => {
    await forge.assignIssue();
    await forge.hears(issue, "### Plan (rev-1)");
    await forge.say(issue, "approve");
    await forge.hears(issue, "is ready for review");
    await settled();
    await forge.merge(pull);
    await eventually("the issue to close", async () => (await forge.issues())[0].state === "closed");
    await settled();

    expect(await forge.lfsContents(Object.keys(art))).toEqual(Object.values(art));
    await forge.expectSaid(issue, { status: "**Done.**" }, "### Plan (rev-1)", "is ready for review");
    expect(await forge.pulls()).toHaveLength(1);
    expect(project.rolesRun()).toEqual(["plan", "implement"]);
  };
}
