// The turns of a run: the task, operators' messages, and one more request for the result.
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { RequestError, type StopReason } from "@agentclientprotocol/sdk";
import { z } from "zod";
import type { Ending } from "../events.ts";
import type { Agent } from "./agent-process.ts";
import { endingOfRefusal } from "./errors.ts";
import { type Message, unreadMessages, wording } from "./messages.ts";
import { takeResult } from "./result.ts";
import type { Run } from "./run.ts";
import { storeSession } from "./session.ts";

const POLL_MS = 100;
/** An agent may drop a prompt that is cancelled at once, or miss the cancellation. */
const SETTLE_MS = 1_000;

const STOPS: Record<Exclude<StopReason, "end_turn">, string> = {
  max_tokens: "The agent stopped at its model's limit on tokens.",
  max_turn_requests: "The agent stopped at its own limit on requests in a turn.",
  refusal: "The agent's model refused to go on.",
  cancelled: "The agent cancelled its own turn.",
};

/** Not yet a stable part of the protocol. */
const withUsage = z.object({ usage: z.object({ totalTokens: z.number() }) });

type Turn = { kind: "ended"; reason: StopReason } | { kind: "interrupted"; hadBegun: boolean };

export async function converse(agent: Agent, sessionId: string, run: Run, task: string): Promise<Ending> {
  let opening: string[] = [task];
  let mayAskAgain = true;
  // Each further turn takes an operator's message, of which a run gets a limited number, or is the one second request.
  for (;;) {
    const turn = await takeTurn(agent, sessionId, run, opening);
    storeSession(run, sessionId);
    if (turn.kind === "interrupted" || unreadMessages(run).length > 0) {
      const mayLackTask = turn.kind === "interrupted" && !turn.hadBegun && opening.includes(task);
      opening = mayLackTask ? [task] : [];
      continue;
    }

    const problem = takeResult(run);
    if (!problem && turn.reason !== "refusal") return { kind: "result" };
    // Some agents end their turn as usual when their provider refuses.
    const refusal = run.provider.refusal();
    if (refusal) return endingOfRefusal(refusal, run.log.lastMessage());
    if (turn.reason !== "end_turn") return { kind: "failed", reason: STOPS[turn.reason] ?? "The agent stopped." };
    if (!mayAskAgain) return { kind: "missing", reason: `${problem} The agent was asked twice.` };
    mayAskAgain = false;
    run.log.note(`the agent is asked once more for its result. ${problem}`);
    opening = [`${problem} Finish the task, and give the result as your last message, in one of the forms described.`];
  }
}

/** Version 1 of the protocol has no input during a turn, so a message cancels the turn, and opens the next one. */
async function takeTurn(agent: Agent, sessionId: string, run: Run, opening: string[]): Promise<Turn> {
  const messages = unreadMessages(run);
  const before = { updates: run.updates, requests: run.provider.requests() };
  const hasBegun = () => run.updates > before.updates || run.provider.requests() > before.requests;
  // A result from before a message does not answer it.
  rmSync(run.resultFile, { force: true });
  run.log.beginTurn();

  const answer = agent.prompt(sessionId, [...opening, ...wording(messages)].join("\n\n"));
  for (const { from, text } of messages) run.log.add({ type: "acp.message", from, text });
  const isNew = (message: Message) => !messages.some(({ id }) => id === message.id);
  const sentAt = Date.now();
  let cancelledAt = 0;
  const watch = setInterval(() => {
    const isTooSoon = Date.now() - (cancelledAt || (hasBegun() ? 0 : sentAt)) < SETTLE_MS;
    if (isTooSoon || !unreadMessages(run).some(isNew)) return;
    cancelledAt = Date.now();
    agent.peer.notify("session/cancel", { sessionId }).catch(() => {});
  }, POLL_MS);

  const response = await answer
    .catch((error: unknown) => {
      // The protocol asks for the stop reason `cancelled`, but an aborted request may surface as an error.
      if (cancelledAt && error instanceof RequestError) return null;
      throw error;
    })
    .finally(() => clearInterval(watch));
  // Updates that came just before the answer may still be on their way to the log.
  await sleep(0);
  run.log.flush();
  // A prompt that was cancelled before it began may have been dropped, so its messages open the next turn too.
  if (!cancelledAt || hasBegun()) for (const { id } of messages) run.read.add(id);
  run.tokens += withUsage.safeParse(response).data?.usage.totalTokens ?? 0;
  if (response && !cancelledAt) return { kind: "ended", reason: response.stopReason };
  return { kind: "interrupted", hadBegun: hasBegun() };
}
