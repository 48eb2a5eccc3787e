import { playColleague } from "./colleague.ts";
import { type Moment, nextMoment } from "./moments.ts";
import { narrate } from "./narrate.ts";
import type { Scene } from "./set-up.ts";

/** Follows the item and says what to do in the browser, until the scene's signal aborts. */
export async function guidePerson(scene: Scene): Promise<void> {
  let moment: Moment | null = null;
  let hasShownMore = false;
  while (!scene.signal.aborted) {
    moment = await nextMoment(scene, moment, null);
    await narrate(scene, moment);
    if (moment.kind === "done" && !hasShownMore) await playColleague(scene);
    hasShownMore ||= moment.kind === "done";
    advise(scene, moment);
  }
}

function advise({ screen, forge }: Scene, moment: Moment): void {
  const { login, password } = forge.operator;
  switch (moment.kind) {
    case "planning":
    case "working":
      return;
    case "plan":
      return screen.prompt(
        `Sign in as ${login} with the password ${password}, and comment \`approve\` on the issue.`,
        forge.signInUrl(forge.issueUrl),
      );
    case "question":
    case "held":
      return screen.prompt("Reply on the issue. `help` lists what you can say now.", forge.signInUrl(forge.issueUrl));
    case "pull":
      return screen.prompt("Read the pull request, and merge it with “Create merge commit”.", moment.pr.url);
    case "done":
    case "abandoned":
      return screen.prompt("Look around for as long as you like. Ctrl-C ends the demo.", forge.htmlUrl);
  }
}
