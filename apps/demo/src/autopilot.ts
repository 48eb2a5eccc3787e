import { Fault } from "@forgehand/shared/fault";
import { playColleague } from "./colleague.ts";
import { type Moment, nextMoment } from "./moments.ts";
import { narrate } from "./narrate.ts";
import type { Scene } from "./set-up.ts";

/** A real agent may plan several milestones, and each is two moments. */
const MAX_MOMENTS = 30;

/** Approves the plan and merges each pull request. Anything else that is asked of the operator is a failure. */
export async function playOperator(scene: Scene): Promise<void> {
  const { screen, forge, agent } = scene;
  let moment: Moment | null = null;
  for (let count = 0; count < MAX_MOMENTS; count++) {
    moment = await nextMoment(scene, moment, agent.patienceMs);
    await narrate(scene, moment);
    switch (moment.kind) {
      case "planning":
      case "working":
        break;
      case "plan":
        screen.step("The operator comments `approve`");
        await forge.comment("approve");
        break;
      case "pull":
        screen.step("The operator merges it").say("Forgehand never merges: that is always a person's step.");
        await forge.merge(moment.pr);
        break;
      case "done":
        if (moment.pr && (await forge.pull(moment.pr)).merged) return playColleague(scene);
        throw failure("the issue was closed with no merged pull request");
      case "question":
        throw await unexpectedAsk(scene);
      case "held":
        throw failure(`the work is on hold (waiting for: ${moment.waitingFor})`);
      case "abandoned":
        throw failure("the work was abandoned");
    }
  }
  throw failure(`the work had not ended after ${MAX_MOMENTS} steps`);
}

function failure(reason: string, remedy?: string): Fault {
  return new Fault("demo_failed", `The demo failed: ${reason.replace(/\.$/, "")}.`, { remedy });
}

async function unexpectedAsk({ forgehand }: Scene): Promise<Fault> {
  const failed = (await forgehand.item())?.failure;
  if (failed) return failure(`a run ended badly. ${failed.headline}`);
  return failure(
    "Forgehand asked something that the demo cannot answer",
    "To answer it yourself, run the demo in a terminal, without --auto.",
  );
}
