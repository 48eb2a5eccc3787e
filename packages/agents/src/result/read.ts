import { MAX_RETRY_AFTER_SECONDS, type Role, resultsOf, type RunOutcome } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { RawResult } from "../adapter.ts";
import { resultSchemas, type Status } from "./limits.ts";
import { describeMistakes } from "./mistakes.ts";

const MAX_DEPTH = 8;
const MAX_REASON = 1_000;
/** A reset time that has passed, as by a wrong clock, must not start run after run. */
const MIN_QUOTA_WAIT_SECONDS = 60;

/** How a run ended by its agent's own account. The exit code and the limits can overrule it. */
export type AgentOutcome = Extract<RunOutcome, { kind: "result" | "unreadable" | "login_expired" }>;

const unreadable = (reason: string): AgentOutcome => ({ kind: "unreadable", reason });

export function readReport(raw: RawResult, role: Role, redact: (text: string) => string): AgentOutcome {
  const briefly = (text: string) => cut(redact(text), MAX_REASON, { mark: "" });
  switch (raw.kind) {
    case "given":
      return readResult(raw.value, role, redact);
    case "missing":
      return unreadable(briefly(raw.reason));
    case "login_refused":
      return { kind: "login_expired", reason: briefly(raw.reason) };
    case "overloaded":
      return { kind: "result", result: { status: "limited", cause: "overload", reason: briefly(raw.reason) } };
    case "quota":
      return { kind: "result", result: { status: "limited", ...(raw.resetsAt && waitUntil(raw.resetsAt)) } };
  }
}

function waitUntil(reset: Date) {
  const seconds = Math.ceil((reset.getTime() - Date.now()) / 1000);
  return { retryAfterSeconds: Math.min(Math.max(seconds, MIN_QUOTA_WAIT_SECONDS), MAX_RETRY_AFTER_SECONDS) };
}

/** Validates what an agent gave against its role, and masks secrets in it. */
export function readResult(given: unknown, role: Role, redact: (text: string) => string): AgentOutcome {
  const value = rebuild(given, redact, MAX_DEPTH);
  if (!isRecord(value)) return unreadable("The result is not a JSON object.");

  const allowed: Status[] = [...resultsOf(role), "questions", "reimage", "limited"];
  const status = allowed.find((one) => one === value.status);
  if (!status) {
    const has = typeof value.status === "string" ? `the status ${JSON.stringify(cut(value.status, 60))}` : "no status";
    return unreadable(`The result has ${has}, and the ${role} role must give one of: ${allowed.join(", ")}.`);
  }

  const parsed = resultSchemas[status].safeParse(value, { reportInput: true });
  if (!parsed.success) return unreadable(describeMistakes(status, parsed.error.issues));
  return { kind: "result", result: parsed.data };
}

/** Drops nulls, which models and many languages' serializers write for a field that they mean to leave out. */
function rebuild(value: unknown, mapText: (text: string) => string, depth: number): unknown {
  if (typeof value === "string") return mapText(value);
  if (depth === 0) return null;
  if (Array.isArray(value)) return value.map((part) => rebuild(part, mapText, depth - 1));
  if (!isRecord(value)) return value;
  const present = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(present.map(([key, part]) => [key, rebuild(part, mapText, depth - 1)]));
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
