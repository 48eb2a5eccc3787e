import { actsAs, hasRole, requireRole } from "./access.ts";
import { branchTip, commitTree, isAncestor, mergedTree, tryGit } from "./git.ts";
import { created, found, invalid, ordered, paged, refuse } from "./http.ts";
import { addIssue, announceChange, editIssue } from "./issues.ts";
import { commitsOf, filesOf, findOpenPull, fullPullView, markMerged, synchronize, tryMerge } from "./pull-branches.ts";
import { moveRef } from "./refs.ts";
import { findUser, nextId, remove, sameName } from "./state.ts";
import { addEvent } from "./timeline.ts";
import { fullCommitView, pullView, teamView, userView } from "./views.ts";

/** A pull request is an issue with a `pull`. */
export const pullOf = ({ repo, params }) =>
  found(repo.issues.find((issue) => issue.pull && issue.number === Number(params.pull_number)));

function ownBranch(repo, label) {
  const [owner, branch] = label.split(":");
  return branch && sameName(owner, repo.owner.login) ? branch : undefined;
}

function checkBranches(repo, head, base) {
  const custom = (message) => invalid("PullRequest", { message });
  for (const [field, branch] of Object.entries({ base, head })) {
    if (!branchTip(repo, branch)) invalid("PullRequest", { field, code: "invalid" });
  }
  if (findOpenPull(repo, head, base)) custom(`A pull request already exists for ${repo.owner.login}:${head}.`);
  const tips = [branchTip(repo, head), branchTip(repo, base)];
  if (isAncestor(repo, ...tips)) custom(`No commits between ${base} and ${head}`);
  if (!tryGit(repo, ["merge-base", ...tips])) custom(`The ${head} branch has no history in common with ${base}`);
}

function createPull(request) {
  const { hub, repo, body } = request;
  const { base, title, draft = false } = body;
  const head = ownBranch(repo, body.head) ?? body.head;
  if (!actsAs(request, "read")) invalid("PullRequest", { message: "must be a collaborator" });
  if (!title) invalid("PullRequest", { field: "title", code: "missing_field" });
  checkBranches(repo, head, base);
  if (draft && !repo.allowsDrafts) {
    invalid("PullRequest", { message: "Draft pull requests are not supported in this repository." });
  }
  const lists = { reviewers: [], teams: [], reviews: [], comments: [] };
  const issue = addIssue(request, { id: nextId(hub, "pull"), head, base, draft, ...lists });
  synchronize(issue);
  announceChange(issue, issue.user, "opened");
  return created(fullPullView(issue));
}

function updatePull(request) {
  const { repo, caller, body } = request;
  const issue = pullOf(request);
  const { pull } = issue;
  const isRebased = body.base && body.base !== pull.base;
  if (isRebased && issue.state !== "open") {
    invalid("PullRequest", { field: "base", message: "Cannot change the base branch of a closed pull request." });
  }
  if (isRebased) checkBranches(repo, pull.head, body.base);
  editIssue(request, issue);
  if (isRebased) {
    const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
    pull.base = body.base;
    synchronize(issue);
    addEvent(issue, caller.user, "base_ref_changed");
    announceChange(issue, caller.user, "edited", { changes });
  }
  return fullPullView(issue);
}

function mergePull(request) {
  requireRole(request, "write");
  const { repo, caller, body } = request;
  const issue = pullOf(request);
  const { pull, number } = issue;
  if (body.merge_method === "rebase") throw new Error("This server does not model rebasing. Merge or squash.");
  if (pull.draft) refuse(405, "Pull Request is still a draft");
  if (body.sha && body.sha !== pull.headSha) refuse(409, "Head branch was modified. Review and try the merge again.");
  const base = branchTip(repo, pull.base);
  const tree = issue.state === "open" && mergedTree(repo, base, pull.headSha);
  if (!tree) refuse(405, "Pull Request is not mergeable");

  const isSquash = body.merge_method === "squash";
  const title = isSquash ? `${issue.title} (#${number})` : `Merge pull request #${number} from ${pull.head}`;
  const message = `${body.commit_title ?? title}\n\n${body.commit_message ?? issue.title}`;
  const parents = isSquash ? [base] : [base, pull.headSha];
  const sha = commitTree(repo, { tree, parents, user: isSquash ? issue.user : caller.user, message });
  markMerged(issue, caller.user, sha);
  moveRef(repo, caller.user, `refs/heads/${pull.base}`, sha);
  if (repo.delete_branch_on_merge) moveRef(repo, caller.user, `refs/heads/${pull.head}`);
  return { sha, merged: true, message: "Pull Request successfully merged" };
}

function changeReviewers(request, event) {
  const { hub, repo, caller, body } = request;
  const issue = pullOf(request);
  requireRole(request, "triage");
  const users = (body.reviewers ?? []).map((login) => findUser(hub, login));
  const teams = (body.team_reviewers ?? []).map((slug) => repo.teams.find((team) => team.slug === slug));
  if (users.includes(issue.user)) refuse(422, "Review cannot be requested from pull request author.");
  if (teams.includes(undefined) || users.some((user) => !hasRole(repo, user, "read"))) {
    refuse(422, "Reviews may only be requested from collaborators. One or more of the users or teams is not one.");
  }
  const isRequest = event === "review_requested";
  function change(asked, named, view) {
    for (const each of new Set(named.filter((it) => asked.includes(it) !== isRequest))) {
      if (isRequest) asked.push(each);
      else remove(asked, each);
      addEvent(issue, caller.user, event, { review_requester: userView(caller.user), ...view(each) });
      announceChange(issue, caller.user, event, view(each));
    }
  }
  change(issue.pull.reviewers, users, (user) => ({ requested_reviewer: userView(user) }));
  change(issue.pull.teams, teams, (team) => ({ requested_team: teamView(team) }));
  return pullView(issue);
}

export const pullRoutes = {
  "GET ~/pulls"(request) {
    const { repo, query } = request;
    const { state = "open", head, base, sort = "created" } = query;
    // A `head` without its owner filters nothing.
    const hasHead = (pull) => !head?.includes(":") || ownBranch(repo, head) === pull.head;
    const issues = repo.issues
      .filter((issue) => issue.pull && ["all", issue.state].includes(state))
      .filter(({ pull }) => hasHead(pull) && (!base || pull.base === base));
    return paged(request, ordered(issues, query, sort === "created" ? "desc" : "asc")).map(pullView);
  },
  "GET ~/pulls/{pull_number}"(request) {
    const issue = pullOf(request);
    const view = fullPullView(issue);
    if (issue.state === "open" && issue.pull.mergeable === undefined) tryMerge(issue);
    return view;
  },
  "POST ~/pulls": createPull,
  "PATCH ~/pulls/{pull_number}": updatePull,
  "PUT ~/pulls/{pull_number}/merge": mergePull,
  "GET ~/pulls/{pull_number}/commits": (request) =>
    paged(request, commitsOf(pullOf(request))).map((commit) => fullCommitView(request.repo, commit)),
  "GET ~/pulls/{pull_number}/files": (request) => paged(request, filesOf(pullOf(request))),
  "GET ~/pulls/{pull_number}/requested_reviewers": (request) => ({
    users: pullOf(request).pull.reviewers.map(userView),
  }),
  "POST ~/pulls/{pull_number}/requested_reviewers": (request) => created(changeReviewers(request, "review_requested")),
  "DELETE ~/pulls/{pull_number}/requested_reviewers": (request) => changeReviewers(request, "review_request_removed"),
};
