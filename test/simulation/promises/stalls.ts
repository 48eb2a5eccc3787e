import { pendingEffects } from "../model/publisher.ts";
import { openAsks } from "../world.ts";

const AT_WORK = /^\*\*(Planning|Working|In agent review|Stopping)/m;

/** Besides this, each episode must end in the last merge when people do as they are told: see `cooperate`. */
export function never_stuck(must) {
  let status = "";
  return {
    onDecision(_, { all }) {
      status = all("status.show").at(-1)?.text ?? status;
    },
    afterStep(world) {
      if (!AT_WORK.test(status)) return;
      const hasEvents = () => world.waiting.some(({ dueMs }) => !dueMs);
      const isBusy = world.forge.unread || world.runs.some((run) => !run.ended) || pendingEffects(world).length > 0;
      must(isBusy || hasEvents(), `nothing is under way, and the status says: ${status}`);
    },
    /** The services have done all that they can, while the forge may still refuse some writes. */
    underRefusal(world) {
      const pending = pendingEffects(world).map(({ effect }) => effect.type);
      const heldUp = pending.find((type) => !world.forge.refuses.includes(type));
      must(!heldUp, `${heldUp} waits for a write that it does not need`);
      must(pending.length === 0 || !status || status.includes("Held up"), `${pending[0]} keeps failing unseen`);
    },
    atRest(world) {
      must(!status.includes("Held up"), "it shows a stall that is over");
      const [ask] = openAsks(world);
      const { config, hearing, chat } = world;
      // A chat that is put back is not sent the asks from while it was away.
      if (!ask || !config.hasChat || !hearing.thread || ask.rev <= (hearing.missedUpTo ?? 0)) return;
      const isShown = chat.posts.some(({ thread, rev }) => thread === hearing.thread && rev === ask.rev);
      must(isShown, `the thread does not show rev-${ask.rev}`);
    },
  };
}
