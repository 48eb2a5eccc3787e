// The demo's second part: jobs that need no plan, on a pull request that a person made.
import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "@forgehand/shared/fault";
import { OWN_CHANGE, QUESTION } from "./sample.ts";
import type { Scene } from "./set-up.ts";
import { fromMarkdown } from "./text.ts";

const POLL_MS = 200;

async function awaited<T>({ signal, agent }: Scene, what: string, find: () => Promise<T | undefined>): Promise<T> {
  const deadline = performance.now() + agent.patienceMs;
  while (performance.now() < deadline) {
    signal.throwIfAborted();
    const found = await find();
    if (found) return found;
    await sleep(POLL_MS);
  }
  throw new Fault("demo_failed", `The demo failed: no ${what} came in ${agent.patienceMs / 60_000} minutes.`);
}

/** Throws once a run for that pull request has ended with no result. */
async function requireNoFailure({ forgehand }: Scene, number: number): Promise<void> {
  const failed = (await forgehand.detail(number))?.runs.find(({ outcome }) => outcome && outcome !== "result");
  if (!failed) return;
  throw new Fault("demo_failed", `The demo failed: a run ended badly. ${failed.failure?.headline ?? failed.outcome}`);
}

export async function playColleague(scene: Scene): Promise<void> {
  const { screen, forge, forgehand } = scene;
  const mention = `@${forge.bot.login}`;
  const pr = await forge.openOwnPull(OWN_CHANGE);
  screen.step(`The operator opens a pull request of their own, and comments \`${mention} review\``).say(pr.url);
  screen.diff(OWN_CHANGE.text.replace(/^(?=.)/gm, "+"));
  await forge.comment(`${mention} review`, pr.number);
  const review = await awaited(scene, "review", async () => {
    await requireNoFailure(scene, pr.number);
    return (await forge.reviewTrail(pr, ["review"])).at(-1);
  });
  screen.step("An agent reviews it, and neither approves nor changes it").quote(fromMarkdown(review));

  screen.step(`The operator asks a question: \`${mention} ask ${QUESTION}\``);
  await forge.comment(`${mention} ask ${QUESTION}`, pr.number);
  const answer = await awaited(scene, "answer", async () => {
    await requireNoFailure(scene, pr.number);
    return (await forgehand.detail(pr.number))?.answers.at(-1)?.answer ?? undefined;
  });
  screen.step("An agent answers from the code, with links to the lines").quote(fromMarkdown(answer));
  for (const [, url = ""] of answer.matchAll(/\]\((http[^\s()]+)\)/g)) screen.say(url, "dim");
}
