import { z } from "zod";

/** A file from the issue. Its bytes are in the Attachment table, under `id`. */
export const IssueFile = z.object({ id: z.string(), name: z.string() });
export type IssueFile = z.infer<typeof IssueFile>;

const LinkedIssue = z.object({ ref: z.string(), title: z.string(), body: z.string() });

const IssueLink = z.object({ ref: z.string(), url: z.string() });
export type IssueLink = z.infer<typeof IssueLink>;

/** The comments on an issue by people who are not operators. */
const Thread = z.object({
  /** By the repository's writers, oldest first. `cut` counts those among them that were too long. */
  comments: z.object({ id: z.string(), author: z.string(), text: z.string() }).array(),
  cut: z.int(),
  /** How many are left out: writers' that there was no room for, and those of people without write access. */
  tooOld: z.int(),
  byOthers: z.int(),
});
export type Thread = z.infer<typeof Thread>;

/** What an agent is given of an issue. A plan keeps its own copy, so later edits cannot change approved work. */
export const Brief = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string(),
  attachments: IssueFile.array(),
  linked: LinkedIssue.array(),
  /** Files and links that could not be passed on, each with its reason. */
  unread: z.string().array(),
  /** The title and body are a pull request's, by somebody without write access. No operator has vouched for them. */
  isUntrusted: z.literal(true).optional(),
  thread: Thread.optional(),
});
export type Brief = z.infer<typeof Brief>;

/** A pull request that a person opened. */
export const PersonsPull = z.object({
  author: z.string(),
  branch: z.string(),
  head: z.string(),
  baseBranch: z.string(),
  /** Its commits are on no branch of this repository, so anybody may have written them. */
  isFork: z.boolean(),
  /** False for a fork, and for a branch that work is merged into. The forge may still refuse a push. */
  canPush: z.boolean(),
});
export type PersonsPull = z.infer<typeof PersonsPull>;

/** An issue and its surroundings, as intake last read them. */
export const IssueSnapshot = z.object({
  brief: Brief,
  url: z.string(),
  open: z.boolean(),
  /** The branch that pull requests go to. */
  base: z.string(),
  /** The bot's login, which may stand in front of a command. */
  bot: z.string(),
  /** Open issues that block this one. */
  blockers: IssueLink.array(),
  /** Why no work can be done on the repository, with the remedy. */
  obstacle: z.string().nullable(),
  /** Set when the number is a person's pull request. `base` is then its base branch. */
  pull: PersonsPull.optional(),
  /** Those of its labels that an operator put there, in lower case. Absent if there are none. */
  operatorLabels: z.string().array().optional(),
});
export type IssueSnapshot = z.infer<typeof IssueSnapshot>;

export const PullState = z.enum(["open", "closed", "merged"]);
export type PullState = z.infer<typeof PullState>;

export const Pull = z.object({ number: z.int(), url: z.string(), state: PullState });
export type Pull = z.infer<typeof Pull>;

/** A failed status of the forge's CI. `log` is the end of the job's log, where the forge gives it. */
export const CiFailure = z.object({
  name: z.string(),
  description: z.string(),
  url: z.string().nullable(),
  log: z.string().nullable(),
});
export type CiFailure = z.infer<typeof CiFailure>;

/** An open pull request as intake last read it. */
export const PullReading = z.object({
  number: z.int(),
  head: z.string(),
  /** The tip of the base branch. */
  base: z.string(),
  /** The forge also says false while it is checking, and for a draft. Only git can confirm a conflict. */
  mergeable: z.boolean(),
  /** Of `head`. */
  failures: CiFailure.array(),
});
export type PullReading = z.infer<typeof PullReading>;
