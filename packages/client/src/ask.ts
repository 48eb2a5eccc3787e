import { setTimeout as sleep } from "node:timers/promises";
import type { ItemDetail } from "@forgehand/shared/api";
import { isFinished } from "@forgehand/shared/domain";
import { Fault, isFault } from "@forgehand/shared/fault";
import type { Client } from "./client.ts";

const POLL_MS = 1_000;

/** An item's question follows up on those before it. A project's opens an issue as its record. */
export type Question = { text: string } & ({ project: string } | { item: string });

/** `item` is `project#issue`, or the item's id while its issue is still being opened. */
export type Asked = { item: string; url: string | null } & (
  | { state: "answered"; answer: string }
  | { state: "failed" | "pending"; reason: string }
);

type Waiting = { waitMs: number; signal?: AbortSignal; onPending?: (asked: Asked & { reason: string }) => void };

const gist = (text: string) => text.replace(/\s+/g, "").slice(0, 200);

function standing({ project, issue, url, stage, headline, answers }: ItemDetail, text: string): Asked {
  const where = { item: `${project}#${issue}`, url };
  // A secret in the question is masked when it comes back.
  const own = answers.findLast(({ question }) => gist(question) === gist(text)) ?? answers.at(-1);
  if (own?.answer) return { ...where, state: "answered", answer: own.answer };
  const hasFailed = own ? own.failure !== null : isFinished(stage);
  return { ...where, state: hasFailed ? "failed" : "pending", reason: own?.failure ?? headline };
}

async function look(client: Client, id: string, text: string): Promise<Asked> {
  try {
    return standing(await client.item(id), text);
  } catch (error) {
    // The question is stored, so a restart of Forgehand only delays its answer.
    if (isFault(error, "no_answer")) return { item: id, url: null, state: "pending", reason: "Forgehand is away." };
    if (!isFault(error, "not_found")) throw error;
    const request = (await client.requests()).requests.find((each) => each.id === id);
    const state = request?.state === "refused" ? "failed" : "pending";
    return { item: id, url: null, state, reason: request?.reason ?? "Its issue is being opened." };
  }
}

/** Gives the item's id. */
async function send(client: Client, question: Question): Promise<string> {
  if ("project" in question) return (await client.start({ ...question, isQuestion: true })).item.id;
  const words = { text: `/ask\n${question.text}`, seen: 0, restricted: true };
  const { outcome, replies, item } = await client.say(question.item, words);
  if (outcome === "accepted" || outcome === "noted") return item.id;
  if (outcome !== "stored") throw new Fault("refused", replies.join("\n\n") || "The item did not take the question.");
  throw new Fault("no_answer", "The question is stored, and not handled yet, so do not ask it again.", {
    remedy: `Check that the gate runs. The answer will be on ${item.url}.`,
  });
}

/** Asks, and waits for the answer. The run goes on when the wait ends. */
export async function askAndWait(client: Client, question: Question, waiting: Waiting): Promise<Asked> {
  const deadline = performance.now() + waiting.waitMs;
  const id = await send(client, question);
  let asked = await look(client, id, question.text);
  while (asked.state === "pending" && performance.now() < deadline) {
    waiting.onPending?.(asked);
    await sleep(POLL_MS, null, { signal: waiting.signal });
    asked = await look(client, id, question.text);
  }
  return asked;
}
