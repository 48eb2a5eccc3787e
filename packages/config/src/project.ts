import type { z } from "zod";
import { type Role, roleOf, ROLES } from "@forgehand/shared/domain";
import { autoApprove } from "./auto-approve.ts";
import { commits } from "./commits.ts";
import { duration, durationOrNever, nullIfNever } from "./duration.ts";
import { install } from "./install.ts";
import { defaulted, optional, optionalList } from "./keys.ts";
import { network, SEALED } from "./network.ts";
import { fileFrom } from "./paths.ts";
import { toRepo } from "./repo.ts";
import { schedules } from "./schedules.ts";
import { changeSize } from "./size.ts";
import { USUAL_TEST_PATHS } from "./test-paths.ts";
import { isMapping, valueAt } from "./tree.ts";
import {
  commands,
  count,
  env,
  flag,
  fraction,
  listOf,
  login,
  matching,
  money,
  oneOf,
  scalar,
  section,
  text,
  VARIABLE,
  wholeNumber,
} from "./values.ts";

/** In the order in which work reaches them. */
const GATES = ["architecture", "plan", "milestone"] as const;

const limits = section({
  cycles: defaulted(count, 3, "Times that one attempt may fall short before a person is asked."),
  chains: defaulted(count, 5, "The project's items that may be in agent review at once."),
  rounds: defaulted(count, 3, "Rounds of questions, and of plan review."),
  run: defaulted(duration(1), "60m", "The longest run."),
  idle: defaulted(duration(1), "10m", "The longest silence in a run."),
  ask: defaulted(durationOrNever, "7d", "How long an ask stays open, or `never`."),
  changeSize: defaulted(
    changeSize,
    "32MiB",
    "The [largest change](runs.md#a-change-that-is-too-large), compressed. At most `128MiB`.",
  ),
  itemRuns: defaulted(count, 40, "Agent runs for one item, over its whole life."),
  itemTokens: optional(wholeNumber(1, 1e12), "Tokens for one item, cached ones included.", "No limit"),
  itemUsd: optional(money, "US dollars for one item.", "No limit"),
  dailyUsd: optional(money, "US dollars for the project's runs in one UTC day.", "No limit"),
});

const entryUnder = (name: string) => text(`must be the name of an entry under ${name}.`);
const playerOf = (role: Role) =>
  optional(
    entryUnder("agents"),
    `The entry under \`agents\` for the \`${role}\` role.`,
    roleOf(role).playedBy === "agent" ? "`agent`" : "`reviewer`",
  );
const roles = section(
  Object.fromEntries(ROLES.map((role) => [role, playerOf(role)])) as Record<Role, ReturnType<typeof playerOf>>,
);
const branch = matching(
  /^(?![-/.])(?!.*(\.\.|[/.]$))[^\s\p{Cc}~^:?*[\\]{1,250}$/u,
  "must be a branch name, such as main.",
);
const gates = listOf(oneOf(...GATES), "must be a list, such as [plan, milestone].").meta({
  pattern: `^(${GATES.join("|")})$|${VARIABLE}`,
});
const prose = scalar('must be text. Start it with "|" and indent it on the next lines.', (value) => value);
const globs = listOf(text("must be a glob, such as deploy/**."), 'must be a list of globs, such as ["deploy/**"].');

/** Empty when it is left out. `referenceMistakes` refuses a project that has it neither itself nor from `defaults`. */
const neededEntry = (name: string, description: string) =>
  optional(entryUnder(name), description, "Required, here or under `defaults`").transform((given) => given ?? "");

/** The keys of a project, which `defaults` takes too. A key declared here is inherited, and is in `ProjectConfig`. */
export function projectKeys(folder: string) {
  return {
    forge: neededEntry("forges", "The name of an entry under `forges`."),
    vm: neededEntry("vms", "The name of an entry under `vms`."),
    agent: neededEntry("agents", "The entry under `agents` that plans and builds."),
    reviewer: optional(
      entryUnder("agents"),
      "The entry under `agents` that reviews. Without it or `roles.review` there is no agent review.",
    ),
    roles: roles.describe("[Another agent for a role](../guide/agents.md#choose-an-agent-for-each-role)."),
    chat: optional(entryUnder("chats"), "The entry under `chats` in which the project's items get threads."),
    outsideReviewers: optionalList(
      listOf(login, "must be a list of logins."),
      "Logins, such as another review bot's. A commit that one of them has for review gets no agent review.",
    ),
    base: optional(branch, "The branch that pull requests go to.", "The default branch"),
    gates: optional(
      gates,
      "Where work waits for a person: `plan` always, and `architecture` or `milestone` if listed.",
      "`[plan]`",
    ).transform((listed) => GATES.filter((gate) => gate === "plan" || listed?.includes(gate))),
    autoApprove: optional(
      autoApprove,
      "[Approves a plan](../guide/auto-approve.md) that meets all the conditions given, of which it needs at least one.",
      "Every plan waits",
    ),
    planReview: defaulted(flag, false, "Has plans reviewed by the reviewer, or by the project's agent without one."),
    minConfidence: optional(fraction, "The least confidence wanted of a plan, from 0 to 1."),
    instructions: optional(prose, "Text added to every prompt."),
    instructionsFile: optional(fileFrom(folder), "A file with that text, in place of `instructions`."),
    install: optional(
      install,
      "Runs once for each state of its inputs. [Every run gets a copy](install.md) of the result.",
    ),
    setup: optionalList(commands, "Shell commands, run in each new checkout, after `install`."),
    checks: optionalList(commands, "Shell commands that must all exit 0 before work is published."),
    teardown: optionalList(commands, "Shell commands, always run afterwards."),
    testPaths: optional(
      globs,
      "Globs of the files that are tests. It replaces the default, and that of `defaults`.",
      "[The usual conventions](../guide/review.md#see-whether-the-tests-prove-the-change)",
    ),
    commits: commits(folder).describe("[Whose name is on the commits](../guide/commits.md), and how they are signed."),
    protectedPaths: optionalList(globs, "Globs that no commit may touch, besides the built-in ones."),
    network: optional(
      network,
      "What sandboxed runs may [reach](network.md): `open` for everything, or `allow`. It replaces that of `defaults`.",
      "Package sources only",
    ),
    schedules: schedules.describe("[Recurring work](../guide/schedules.md), by name."),
    env: env.describe("Variables for these commands and for the agents."),
    limits: limits.describe("Reaching one asks a person."),
  };
}

export type ProjectSettings = z.output<z.ZodObject<ReturnType<typeof projectKeys>>>;
export type ProjectConfig = ReturnType<typeof toProject>;
export type Limits = ProjectConfig["limits"];

/** A project's own settings over `defaults`. `written` is its entry as the file has it. */
export function toProject(
  name: string,
  own: ProjectSettings & { repo: string },
  written: unknown,
  { defaults, forges }: { defaults: ProjectSettings; forges: Map<string, { url: string }> },
) {
  const { instructionsFile: _, ...project } = inherit<ProjectSettings>(own, written, defaults);
  const forge = forges.get(project.forge);
  const repo = forge && toRepo(own.repo, forge.url);
  if (!repo) throw new Error(`The project ${name} was read before its references were checked.`);
  const { run, idle, ask, ...counts } = project.limits;
  const hasInstructions = own.instructionsFile || valueAt(written, ["instructions"]) !== undefined;
  const { instructions, instructionsFile } = hasInstructions ? own : defaults;
  return {
    ...project,
    name,
    /** `owner/name`. */
    repo,
    instructions: (instructionsFile?.text.trim() ?? instructions) || null,
    network: own.network ?? defaults.network ?? SEALED,
    testPaths: project.testPaths ?? USUAL_TEST_PATHS,
    protectedPaths: [...defaults.protectedPaths, ...own.protectedPaths],
    limits: { ...counts, runMs: run, idleMs: idle, askMs: nullIfNever(ask) },
  };
}

/** Mappings merge key by key. A written null turns off a setting that can be null, and inherits any other. */
function inherit<T>(own: T, written: unknown, inherited: T): T {
  if (written === undefined || (written === null && own !== null)) return inherited;
  if (!isMapping(written) || !inherited || Object.is(own, null)) return own;
  const merged: T = { ...inherited };
  for (const key in own) merged[key] = inherit(own[key], written[key], inherited[key]);
  return merged;
}

/** The name of the agent that plays a role for a project. */
export function agentNameFor(project: ProjectConfig, role: Role): string {
  return project.roles[role] ?? project[roleOf(role).playedBy] ?? project.agent;
}

/** The names of the agents that play any role for a project. */
export const agentNamesOf = (project: ProjectConfig) => new Set(ROLES.map((role) => agentNameFor(project, role)));
