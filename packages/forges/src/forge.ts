import type { IssueLink, PersonsPull, Pull } from "@forgehand/shared/domain";
import type { GitRemote, Identity } from "@forgehand/git";
import type { SortKey } from "./sort-key.ts";

/**
 * What Forgehand needs of a forge.
 *
 * A `find` answers found, absent (null or an empty list) or unknown (it throws). A failed request is never absence.
 * A write that throws `forge_uncertain` may have happened, or may yet. After any other fault it has not.
 */
export type Forge = {
  /** The login that the bot writes under. */
  bot(): Promise<string>;
  /** The longest body that a comment, an issue, a pull request or a review can have. */
  maxBodyLength: number;
  /** Follows a rename or a transfer. */
  findRepositoryByName(fullName: string): Promise<RepositoryFacts | null>;
  /** The name is only where it was last seen. */
  findRepositoryById(address: RepositoryAddress): Promise<RepositoryFacts | null>;
  repository(address: RepositoryAddress): ForgeRepository;
  /**
   * In which of these repositories `listChanges` would find something, at a cost that does not grow with their number.
   * Absent where the forge has no list that spans repositories.
   */
  readFeed?(repositories: RepositoryAddress[], since: Date): Promise<Feed>;
  /** Verifies a delivery. Null when it concerns no issue, commit or branch. Throws `bad_signature` or `bad_webhook`. */
  readWebhook(headers: Record<string, string | string[] | undefined>, body: Buffer): Promise<WebhookHint | null>;
};

export type ForgeRepository = IssueApi &
  PullApi &
  HistoryApi &
  ReviewApi &
  CiApi & {
    /** Ask before each transfer, since the credentials may expire. */
    git(): Promise<GitRemote>;
    /** The name and address by which the forge knows a commit as the bot's. */
    botIdentity(): Promise<Identity>;
    hasBranch(name: string): Promise<boolean>;
    /** Those of these logins that are people with write access, as they were given. Neither the bot nor an App is one. */
    findWriters(logins: string[]): Promise<string[]>;
    closeIssue(number: number): Promise<void>;
    closePull(number: number): Promise<void>;
    requestReview(number: number, login: string): Promise<void>;
    /** A team of the organisation that owns the repository. */
    requestTeamReview(number: number, team: string): Promise<void>;
  };

/** Issues, and the comments and timelines that pull requests share with them. */
type IssueApi = {
  /** Issues and pull requests changed since then. For null, the open issues. */
  listChanges(since: Date | null): Promise<Change[]>;
  /** The comments written or edited since then, on all issues and pull requests. Reviews are not among them. */
  listRecentComments(since: Date): Promise<{ number: number; author: string; body: string }[]>;
  findIssue(number: number): Promise<Issue | null>;
  /** The issues that the bot opened, in any state, oldest first. None is older than `since`. */
  findOwnIssues(since: Date): Promise<Issue[]>;
  /** What happened on an issue or a pull request, oldest first. */
  findTimeline(number: number): Promise<Entry[] | null>;
  findComments(number: number): Promise<Comment[] | null>;
  listOpenBlockers(number: number): Promise<Blocker[]>;
  /** The files attached to a comment, or linked from its text. For a review, `commentId` is its timeline entry's id. */
  listFiles(post: { commentId?: string; body: string }): Promise<RemoteFile[]>;
  /** The files attached to an issue's comments. Only a forge whose timeline leaves some out has this. */
  listCommentFiles?(number: number): Promise<{ commentId: string; files: RemoteFile[] }[]>;
  /** The repository's own labels. Only a forge that sets `labelId` has this. */
  listLabels?(): Promise<{ id: string; name: string }[]>;
  /** Null when the file is gone, unreadable or larger than `maxBytes`. */
  download(file: RemoteFile, maxBytes: number): Promise<Buffer | null>;
  /** Assigned to the bot, or labelled where the bot cannot be an assignee. */
  createIssue(title: string, body: string): Promise<Issue>;
  createComment(number: number, body: string): Promise<Comment>;
  editComment(id: string, body: string): Promise<void>;
  deleteComment(id: string): Promise<void>;
  react(commentId: string, reaction: "+1" | "eyes"): Promise<void>;
};

export type PullApi = {
  findPull(number: number): Promise<PullDetails | null>;
  /** The same without the reviewers, which can cost a request more. */
  findPullTips(number: number): Promise<PullTips | null>;
  /** Every pull request from this branch, in any state, oldest first. None is older than `since`. */
  findPulls(branch: string, since: Date): Promise<Pull[]>;
  /** The merged ones among the `count` closed pull requests that changed last, the latest merge first. */
  listMergedPulls(count: number): Promise<MergedPull[]>;
  createPull(pull: { branch: string; base: string; title: string; body: string; draft: boolean }): Promise<Pull>;
  /** Does nothing to a pull request that is no draft. */
  endDraft(number: number): Promise<void>;
};

export type HistoryApi = {
  findTip(branch: string): Promise<string | null>;
  /** The commits that lead to `tip`, newest first. It ends after the page that holds one that is `enough`. */
  listCommits(tip: string, enough: (commit: ListedCommit) => boolean): Promise<ListedCommit[]>;
  /** A merged pull request with its own commits, as they were before any squash. `commit` is as of a `MergedPull`. */
  findMerge(
    number: number,
  ): Promise<{ title: string; baseBranch: string; commit: string | null; commits: ListedCommit[] } | null>;
};

export type ListedCommit = { id: string; parents: string[]; message: string };

export type ReviewApi = {
  /** Oldest first. Others' pending reviews are left out. */
  listReviews(number: number): Promise<Review[]>;
  /** These reviews' inline comments with the replies in their threads, each review's oldest first. */
  listReviewComments(number: number, reviewIds: string[]): Promise<ReviewComment[]>;
  /** Tells which lines of which files can take a review's note. */
  findNotePlaces(number: number): Promise<(path: string, line: number) => boolean>;
  /** Null where the API cannot reply in a review's thread. */
  threads: Threads | null;
  /** A review that only comments. Whatever an interrupted earlier try left pending is discarded first. */
  createReview(
    number: number,
    review: { commit: string; body: string; notes: { path: string; line: number; body: string }[] },
  ): Promise<Review>;
  /** Where a review cannot be deleted it is emptied, and no longer listed. */
  deleteReview(number: number, reviewId: string): Promise<void>;
};

export type CiApi = {
  /** The newest status of each job, oldest first. No two have the same name, and a job keeps its name. */
  listStatuses(commit: string): Promise<CommitStatus[]>;
  /** The log of the job behind a status, up to its error. Null when it is not the forge's own CI, or cannot be had. */
  readLogEnd(commit: string, status: CommitStatus, maxBytes: number): Promise<string | null>;
};

/** `thread` is that of a `ReviewComment`. */
export type Threads = {
  /** Oldest first. Empty once the thread is gone. */
  find(number: number, thread: string): Promise<ReviewComment[]>;
  reply(number: number, thread: string, body: string): Promise<ReviewComment>;
  deleteReply(id: string): Promise<void>;
};

export type RepositoryAddress = { remoteId: string; fullName: string };

export type Feed = {
  /** It may name others than were asked about. Null when the feed is too long or cannot tell: any may have changed. */
  remoteIds: string[] | null;
  /** The forge's own clock when it was asked. */
  readAt: Date;
};

export type RepositoryFacts = RepositoryAddress & {
  defaultBranch: string;
  /** True if the forge says that the repository has commits, and so its default branch. Not every forge does. */
  hasCommits: boolean;
  /** What the forge tells people to clone. Forgehand may reach it at another address. */
  cloneUrls: string[];
  /** Why no pull request can be made there, with the remedy. */
  obstacle: string | null;
  /** The forge's own clock when it answered. */
  readAt: Date;
};

/** An issue or pull request that is worth a look. A webhook says no more than a poll does. */
export type Change = {
  number: number;
  isPull: boolean;
  assignees: string[];
  labels: string[];
  /** The names after an `@` in its description, and in the comment that a webhook is about. Absent if there are none. */
  mentions?: string[];
};
/** What a webhook is about: an issue or a pull request, a commit that got a status, or a branch that moved. */
export type WebhookSubject =
  ({ kind: "issue" } & Change) | { kind: "commit"; commit: string } | { kind: "branch"; branch: string };
export type WebhookHint = WebhookSubject & { remoteId: string };

/** `foundIn` is for a forge that needs to know which text links to the file. */
export type RemoteFile = { id: string; name: string; foundIn?: string };
type Blocker = IssueLink & { number: number; sameRepository: boolean };

export type Issue = Change & {
  author: string;
  title: string;
  body: string;
  url: string;
  open: boolean;
  openedAt: string;
  files: RemoteFile[];
  /** Set by a forge whose timeline has no `dependency` entries. */
  hasDependencies?: boolean;
};

export type PullTips = Pull &
  Pick<PersonsPull, "branch" | "isFork" | "canPush"> & {
    /** The branch's tip. After a merge it goes on following the branch, so it does not say what merged. */
    head: string;
    /** The tip of `baseBranch`. */
    base: string;
    baseBranch: string;
    mergeable: boolean;
  };

/** `requestedReviewers` have been asked, and have not reviewed since. */
export type PullDetails = PullTips & { requestedReviewers: string[] };

export type MergedPull = Pull & {
  title: string;
  body: string;
  /** What the merge left at the tip of the base branch: a merge commit, a squash, or the last commit of a rebase. */
  commit: string;
  /** A commit of the base branch from before the merge. The pull request's own commits are those that it lacks. */
  before: string;
};

export type CommitStatus = {
  /** Unique within the commit. A rerun or a change of state has a new one. */
  id: string;
  name: string;
  state: "pending" | "failed" | "ended";
  description: string;
  url: string | null;
};

export type Review = {
  id: string;
  /** Set by a forge whose timeline leaves some reviews out. */
  order?: SortKey;
  author: string;
  state: "approved" | "changes_requested" | "commented" | "pending" | "dismissed";
  body: string;
  commit: string;
  at: string;
  comments: number;
  /** Somebody else than its author has changed its text. Set by a forge that names the editor. */
  editedByOther?: boolean;
};

export type ReviewComment = {
  id: string;
  reviewId: string;
  order: SortKey;
  author: string;
  body: string;
  path: string;
  line: number | null;
  at: string;
  /** As of a `Review`. */
  editedByOther?: boolean;
  /** When it was last changed in any way. Set by a forge that does not name the editor. */
  changedAt?: string;
  /** Set by a forge that has `threads`. */
  thread?: string;
};

export type Comment = { id: string; order: SortKey; author: string; body: string; url: string; edited: boolean };

export type Entry = {
  /** Unique across the repository. */
  id: string;
  /** Sorts an issue's entries and its pull requests' into the one order in which the forge took them. */
  order: SortKey;
  at: string;
  actor: string;
} & (
  | { kind: "comment"; body: string; edited: boolean; files: RemoteFile[] }
  | { kind: "assigned" | "unassigned"; assignee: string }
  | { kind: "review_requested" | "review_unrequested"; reviewer: string }
  /** `labelId` is set by a forge that gives the label's present name, and not the one that it had then. */
  | { kind: "labelled" | "unlabelled"; label: string; labelId?: string }
  /** `editedTo` is set by a forge that keeps an edited summary here, and not in the review. */
  | { kind: "reviewed" | "dismissed"; reviewId: string; editedTo?: string }
  | { kind: "closed" | "reopened" | "merged" | "dependency" }
);

export function sameLogin(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
