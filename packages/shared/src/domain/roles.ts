// What an agent can be asked to do. A new role is an entry here and its template, `prompts/<role>.md`.
import type { AgentResult } from "./agent-result.ts";

type RoleDescriptor = {
  /** The form of result with which it reports its job done. `questions`, `reimage` and `limited` suit any role. */
  result: AgentResult["status"];
  /** Another form that it may give in place of that. */
  otherResult?: AgentResult["status"];
  /** It may change the repository. What any other role does to its checkout is thrown away. */
  writes: boolean;
  /** The project's setting that names its agent, unless `roles` does. Where `reviewer` is not set, `agent` does. */
  playedBy: "agent" | "reviewer";
  /** Goes before the milestone's title in the message of a commit that Forgehand makes for it. */
  commitPrefix?: string;
  /** Its item needs one of the project's `limits.chains` places, and keeps it until the loop of review and repair ends. */
  takesReviewSlot?: boolean;
  /** Its run goes on beside the item's own, and is no step of the item's work. */
  isSideRun?: boolean;
};

const DESCRIPTORS = {
  architecture: { result: "done", writes: false, playedBy: "agent" },
  plan: { result: "plan", otherResult: "answer", writes: false, playedBy: "agent" },
  plan_review: { result: "verdict", writes: false, playedBy: "reviewer" },
  implement: { result: "done", writes: true, playedBy: "agent" },
  review: { result: "verdict", writes: false, playedBy: "reviewer", takesReviewSlot: true },
  repair: { result: "done", writes: true, playedBy: "agent", commitPrefix: "Address feedback on: " },
  relevance: { result: "done", writes: false, playedBy: "agent", isSideRun: true },
  answer: { result: "answer", writes: false, playedBy: "agent", isSideRun: true },
} satisfies Record<string, RoleDescriptor>;

export type Role = keyof typeof DESCRIPTORS;
export const ROLES = Object.keys(DESCRIPTORS) as Role[];

/** The role in which `doctor` tries a login. It only reads, and has the simplest result. */
export const TRIAL_ROLE: Role = "relevance";

export const roleOf = (role: Role): RoleDescriptor => DESCRIPTORS[role];

/** The forms of result that end a role's job. */
export function resultsOf(role: Role): AgentResult["status"][] {
  const { result, otherResult } = roleOf(role);
  return otherResult ? [result, otherResult] : [result];
}

export const writes = (role: Role | "checks") => role !== "checks" && DESCRIPTORS[role].writes;

export const takesReviewSlot = (role: Role | "checks") => role !== "checks" && roleOf(role).takesReviewSlot === true;
