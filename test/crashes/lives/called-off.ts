import { expect } from "vitest";

const repeatsIn = (texts) => texts.filter((text, index) => texts.indexOf(text) < index);

/** Work is asked for in chat. Its VM breaks, and it is abandoned with its pull request open. */
export async function calledOff(project, onForge, inChat) {
  const { name, agent, eventually, settled } = project;
  const [forge, chat] = [await onForge(project), await inChat(project)];
  agent.script({
    implement: [{ write: { "half.txt": "Half.\n" }, result: { status: "reimage", reason: "The disk is failing." } }],
  });
  const [issue, pull] = [1, 2];

  return async () => {
    await chat.isHeard();
    await chat.say(null, "help");
    const commands = [await chat.say(null, `new ${name} Add a greeting`)];
    const { id: thread } = await chat.hears(null, `${name}#${issue}`);
    await chat.hears(thread, "Plan (rev-1)");
    await settled();
    commands.push(await chat.say(thread, "approve"));
    await chat.hears(thread, `vm ready ${name}`);
    commands.push(await chat.say(thread, `vm ready ${name}`));
    await chat.hears(thread, "is ready for review");
    await settled();
    commands.push(await chat.say(thread, "abandon"));
    await eventually("the closing", async () => (await forge.ask("GET", `/pulls/${pull}`)).state === "closed");
    await settled();

    const [atTop, inThread] = [await chat.textsIn(null), await chat.textsIn(thread)];
    const holding = (texts, text) => texts.filter((each) => each.includes(text));
    expect(holding(atTop, "Here at the top level")).toHaveLength(1);
    expect(holding(atTop, "Abandoned")).toHaveLength(1);
    expect([atTop, inThread].flatMap(repeatsIn)).toEqual([]);
    expect(repeatsIn(await forge.said(issue))).toEqual([]);
    expect(await forge.said(pull)).toHaveLength(1);
    for (const id of commands) expect(await chat.reactionsTo(id)).toHaveLength(1);
    expect(await forge.issues()).toMatchObject([{ title: "Add a greeting", state: "open", ...forge.handedOver }]);
    expect(await forge.pulls()).toMatchObject([{ state: "closed" }]);
    expect(await forge.file("half.txt", "forgehand/issue-1/parked-m1-1")).toBe("Half.\n");
    expect(await forge.file("half.txt", "forgehand/issue-1/m1-1")).toBe("Half.\n");
    expect(project.rolesRun()).toEqual(["plan", "implement", "implement"]);
  };
}
