// Posting an ask. A plan that the project's `autoApprove` rule covers is approved as it is posted.
import type { Plan } from "@forgehand/shared/domain";
import type { Subject } from "../../state/ask.ts";
import { type Miss, missesOf } from "../../state/auto-approval.ts";
import { idle } from "../../state/changes.ts";
import type { AutoApprove, Live, Planning } from "../../state/item.ts";
import { askComment } from "../../wording/asks.ts";
import { autoApprovedPlan } from "../../wording/auto-approval.ts";
import { type Decision, stay } from "../decision.ts";
import { approvePlan } from "../transitions/attempts.ts";

/** Stands where an operator's name would. */
const BY_RULE = "autoApprove";

export function ask(item: Live, subject: Subject, preface: string | null): Decision {
  const rule = item.policy.autoApprove;
  if (!rule || item.kind !== "planning" || subject.kind !== "plan") return askPerson(item, subject, preface, []);
  const misses = missesOf(item, rule, subject.plan, subject.objections);
  return misses.length > 0 ? askPerson(item, subject, preface, misses) : approveByRule(item, subject.plan, rule);
}

function askPerson(item: Live, subject: Subject, preface: string | null, misses: Miss[]): Decision {
  const rev = item.last.rev + 1;
  const text = askComment(item, rev, subject, preface, misses);
  const asking: Live = {
    ...item,
    last: { ...item.last, rev },
    activity: { kind: "asking", ask: { rev, url: null, subject } },
    ...(item.kind === "planning" && subject.kind === "plan" && { previous: { rev, plan: subject.plan } }),
  };
  return stay(asking, { type: "ask.post", rev, kind: subject.kind, text, mention: item.owner });
}

function approveByRule(item: Planning, plan: Plan, rule: AutoApprove): Decision {
  const rev = item.last.rev + 1;
  const text = autoApprovedPlan(item, rev, plan, rule);
  const answered = idle({ ...item, last: { ...item.last, rev }, lastAnswer: { rev, by: BY_RULE } });
  const building = approvePlan(answered, { rev, by: BY_RULE, url: null, plan, rule });
  return stay(building, { type: "ask.post", rev, kind: "plan", text, mention: item.owner, approvedBy: BY_RULE });
}
