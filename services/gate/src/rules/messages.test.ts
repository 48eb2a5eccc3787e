import { describe, expect, test } from "vitest";
import {
  accepted,
  assigns,
  BLOCKER,
  building,
  checksFail,
  deadlinePasses,
  dies,
  edits,
  halts,
  issueIs,
  noted,
  orders,
  planAsked,
  planning,
  proposes,
  publishing,
  pullOpen,
  pullRejected,
  pushRefused,
  replies,
  runs,
  saying,
  says,
  sends,
  unassigned,
  vmReports,
  wonders,
} from "../testing/index.ts";

describe("what is not a command, while a plan is open", () => {
  test.each(["> approve", "```\napprove\n```", "<!-- approve -->"])("%j is a note, and revises nothing", (text) => {
    expect(planAsked().when(says(text)).expect(noted).view.ask.rev).toBe(1);
  });

  test.each([
    ["`approve`", "stands in a quote or in code"],
    ["> the plan\napprove", "blank line after any quote"],
    ["approve, but keep the old flag", "I cannot tell whether that approves"],
    ["LGTM", "Did you mean `approve`?"],
    ["aprove", "Did you mean `approve`?"],
    ["revise", "What should change?"],
  ])("%j is asked about", (text, phrase) => {
    expect(planAsked().when(says(text)).expect(replies(phrase)).view.ask.rev).toBe(1);
  });

  test.each(["don't approve yet", "stop using lodash"])("%j is a wish for the next plan", (text) => {
    planAsked()
      .when(says(text))
      .expect(accepted, runs("plan", { feedback: [text] }));
  });

  test("words to another person start nothing", () => {
    planAsked().when(says("@Deputy approve")).expectNothing();
  });

  test("words after any other `@name` start nothing, and their writer is told", () => {
    planAsked().when(says("@acme/ui must not change")).expect(replies("`@acme/ui`", "send them again"));
    planAsked()
      .when(edits("@param is missing", { known: false }))
      .expect(replies("edited before I read it"));
    planning().after(wonders("Which?")).when(says("@colleague, do you know?")).expect(replies("`@colleague`"));
  });

  test("a scoped package answers an agent, and through the API every word is for the bot", () => {
    planning()
      .after(wonders("Which package?"))
      .when(says("@types/node, version 22"))
      .expect(accepted, runs("plan", { feedback: [saying("@types/node, version 22")] }));
    planAsked()
      .when(says("@acme/ui must not change", { channel: "board" }))
      .expect(accepted, runs("plan", { feedback: ["@acme/ui must not change"] }));
  });

  test("a command that was edited in is answered so, whether or not the original was seen", () => {
    for (const known of [true, false]) planAsked().when(edits("approve", { known })).expect(replies("never a command"));
  });

  test("edited prose is answered only if the original was never read", () => {
    planAsked()
      .when(edits("Use tabs.", { known: true }))
      .expectNothing();
    planAsked()
      .when(edits("Use tabs.", { known: false }))
      .expect(replies("edited before I read it"));
  });
});

test.each(["APPROVE.\r\n", "/approve", "@forgehand\napprove", "> the plan\n\ngo", "approve\n\n-- \nThe lead"])(
  "%j approves, with no note",
  (text) => {
    planAsked()
      .when(says(text))
      .expect(accepted, runs("implement", { feedback: [] }));
  },
);

const STATES = {
  unassigned: unassigned(),
  blocked: unassigned().after(issueIs({ blockers: [BLOCKER] }), assigns()),
  planning: planning(),
  "asking about the architecture": planning({ architectureGate: true }).after(proposes("Stream it.")),
  "asking a question": planning().after(wonders("Well?")),
  "asking about the plan": planAsked(),
  expired: planAsked().after(deadlinePasses(1)),
  "waiting to start": building({ milestoneGate: true }),
  building: building(),
  "over budget": building({ budget: { runs: 1 } }),
  stopping: building().after(says("stop")),
  stopped: building().after(says("stop"), halts("half")),
  failed: building().after(dies()),
  checking: publishing({ hasChecks: true }),
  "at the cycle limit": publishing({ hasChecks: true, cycles: 1 }).after(checksFail),
  publishing: publishing(),
  "refused a push": publishing().after(pushRefused),
  "waiting for a merge": pullOpen(),
  "asking about a closed pull request": pullRejected(),
  abandoned: building().after(says("abandon")),
  done: building().after(says("project complete")),
};

const ANSWERS = "approve|go|revise less|answer yes|start milestone 1|continue|retry|accept|allow ci/**".split("|");
const COMMANDS = [
  ...ANSWERS.flatMap((answer) => [answer, `${answer} rev-1`, `${answer} rev-99`]),
  ..."stop|abandon|project complete|status|relevance|help|pause|unpause app|new app a thing|use app".split("|"),
  ..."budget 99 runs|budget 1 runs|budget 5000 tokens|budget 5 usd|vm block local broken|vm ready local".split("|"),
];

describe.each(Object.entries(STATES))("an item that is %s", (state, scene) => {
  test("passes orders about a VM on, and reports what became of them", () => {
    scene
      .when(says("vm block local the disk is full"))
      .expect(accepted, orders({ type: "vm.block", vm: "local", reason: "the disk is full" }))
      .when(says("vm ready app"))
      .expect(accepted, orders({ type: "vm.ready", vm: "app" }))
      .when(vmReports({ state: "ready", vm: "local", hostKey: "SHA256:abc" }))
      .expect(replies("`local` is ready", "`SHA256:abc`"));
  });

  test("gives every command one acknowledgement or one reason, and does nothing on a reason", () => {
    for (const command of COMMANDS) {
      const [first, ...rest] = scene.when(says(command)).outward;
      expect(["message.acknowledge", "comment.post"], command).toContain(first?.type);
      // Words that came with a refused command are a note, which a writing run is sent.
      const sendsWords = state === "building" && first.text?.includes("kept your words");
      if (first.type === "comment.post")
        expect(rest, command).toMatchObject(sendsWords ? [sends(expect.stringMatching(/^(less|yes)/))] : []);
      expect(
        rest.filter((effect) => effect.type === first.type),
        command,
      ).toEqual([]);
      expect(JSON.stringify(first), command).not.toMatch(/undefined|NaN|Infinity|rev-null/);
    }
  });

  test("takes every command that its `help` offers", () => {
    const [{ text }] = scene.when(says("help")).outward;
    const offered = [...text.matchAll(/^- `(.+?)`/gm)].map(([, command]) => command.replace(/<[^<>]+>/, "less"));
    expect(offered).not.toEqual([]);
    for (const command of offered.filter((each) => !each.endsWith("status"))) {
      expect(scene.when(says(command)).outward[0], command).toMatchObject(accepted);
    }
  });
});
