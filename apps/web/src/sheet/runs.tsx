import type { ItemDetail, RunView } from "@forgehand/shared/api";
import { Accordion, Badge } from "@mantine/core";
import { useState } from "react";
import { capital, compact, cost, span } from "../text/words.ts";
import { Log } from "./log.tsx";

const STANDINGS: Record<NonNullable<RunView["outcome"]> | RunView["state"], [text: string, color: string]> = {
  queued: ["Queued", "gray"],
  admitted: ["Starting", "blue"],
  running: ["Running", "blue"],
  ended: ["Ended", "gray"],
  result: ["Finished", "teal"],
  checked: ["Checks passed", "teal"],
  unreadable: ["Unreadable result", "orange"],
  failed: ["Failed", "red"],
  login_expired: ["Login expired", "red"],
  unworkable: ["Could not start", "red"],
  over_budget: ["Stopped by a limit", "orange"],
  stopped: ["Stopped", "gray"],
  vanished: ["Vanished", "red"],
};

function standingOf({ outcome, state, failedChecks, forEvidence }: RunView): [text: string, color: string] {
  const hasFailed = failedChecks.length > 0;
  if (outcome === "checked" && forEvidence) return [`${hasFailed ? "Failed" : "Passed"} without the change`, "gray"];
  return hasFailed ? ["Checks failed", "red"] : STANDINGS[outcome ?? state];
}

export const runName = ({ number, role, forEvidence }: RunView) =>
  `Run ${number}: ${forEvidence ? "Test evidence" : capital(role.replace("_", " "))}`;

export function runFacts({ vm, startedAt, endedAt, usage }: RunView): string {
  const took = startedAt && endedAt && span(Date.parse(endedAt) - Date.parse(startedAt));
  const used = usage ? [usage.tokens && `${compact(usage.tokens)} tokens`, cost(usage)] : [];
  return [vm, took, ...used].filter(Boolean).join(" · ");
}

export function Runs({ item }: { item: ItemDetail }) {
  const [opened, open] = useState<string | null>(String(item.runs.at(-1)?.number));
  if (item.runs.length === 0) return <p className="empty">Nothing has run yet.</p>;
  return (
    <Accordion className="panel runs" value={opened} onChange={open} transitionDuration={0}>
      {item.runs.toReversed().map((run) => {
        const [text, color] = standingOf(run);
        return (
          <Accordion.Item key={run.number} value={String(run.number)}>
            <Accordion.Control>
              <span className="run">
                <b>{runName(run)}</b>
                <Badge color={color}>{text}</Badge>
                <span className="meta">{runFacts(run)}</span>
              </span>
            </Accordion.Control>
            <Accordion.Panel>
              {run.failure && <p className="failure">{run.failure.headline}</p>}
              {run.reason && <p className="failure">{run.reason}</p>}
              {!run.forEvidence &&
                run.failedChecks.map((command, index) => (
                  <p key={index} className="failure">
                    Failed: {command}
                  </p>
                ))}
              {opened === String(run.number) && (
                <Log itemId={item.id} run={run.number} hasEnded={run.state === "ended"} />
              )}
            </Accordion.Panel>
          </Accordion.Item>
        );
      })}
    </Accordion>
  );
}
