import { hasRole } from "./access.ts";
import { shape } from "./description.ts";
import { fullName, nodeId } from "./state.ts";

export const apiUrl = (repo, path = "") => `${repo.hub.api}/repos/${fullName(repo)}${path}`;
export const webUrl = (repo, path = "") => `${repo.hub.url}/${fullName(repo)}${path}`;
export const issueUrl = ({ repo, pull, number }) => webUrl(repo, `/${pull ? "pull" : "issues"}/${number}`);
export const times = ({ createdAt, updatedAt }) => ({ created_at: createdAt, updated_at: updatedAt });

export function userView(user) {
  if (!user) return null;
  const { hub, id, login, type, app } = user;
  const url = `${hub.api}/users/${encodeURIComponent(login)}`;
  const html_url = `${hub.url}/${app ? `apps/${app.slug}` : login}`;
  return shape("simple-user", { id, node_id: nodeId("U", id), login, type, url, html_url });
}

export function appView(app) {
  if (!app) return null;
  const { id, slug, clientId, permissions } = app;
  const owner = userView(app.user);
  const names = { id, node_id: nodeId("A", id), client_id: clientId, slug, name: slug };
  return shape("integration", { ...names, owner, html_url: owner.html_url, permissions });
}

export function authorship(repo, user) {
  const association = hasRole(repo, user, "read") ? "COLLABORATOR" : "NONE";
  return { user: userView(user), author_association: user === repo.owner ? "OWNER" : association };
}

export const repositoryView = (repo) =>
  shape("repository", {
    id: repo.id,
    node_id: nodeId("R", repo.id),
    name: repo.name,
    full_name: fullName(repo),
    owner: userView(repo.owner),
    private: repo.private,
    visibility: repo.private ? "private" : "public",
    url: apiUrl(repo),
    html_url: webUrl(repo),
    clone_url: webUrl(repo, ".git"),
    ssh_url: `git@127.0.0.1:${fullName(repo)}.git`,
    default_branch: repo.default_branch,
    archived: repo.archived,
    has_issues: repo.has_issues,
    delete_branch_on_merge: repo.delete_branch_on_merge,
    pushed_at: repo.pushedAt,
    ...times(repo),
  });

export const labelView = ({ repo, id, name }) => ({
  id,
  node_id: nodeId("LA", id),
  url: apiUrl(repo, `/labels/${encodeURIComponent(name)}`),
  name,
  color: "ededed",
  description: null,
  default: false,
});

/** What an issue and a pull request show alike. */
export const conversationView = (issue) => ({
  number: issue.number,
  html_url: issueUrl(issue),
  comments_url: apiUrl(issue.repo, `/issues/${issue.number}/comments`),
  title: issue.title,
  body: issue.body || null,
  state: issue.state,
  labels: issue.labels.map(labelView),
  assignee: userView(issue.assignees[0]),
  assignees: issue.assignees.map(userView),
  closed_at: issue.closedAt ?? null,
  ...authorship(issue.repo, issue.user),
  ...times(issue),
});

function dependencySummary(issue) {
  const blocking = issue.repo.hub.repos.flatMap((repo) => repo.issues).filter((it) => it.blockedBy.includes(issue));
  const open = (issues) => issues.filter((it) => it.state === "open").length;
  const totals = { total_blocked_by: issue.blockedBy.length, total_blocking: blocking.length };
  return { blocked_by: open(issue.blockedBy), blocking: open(blocking), ...totals };
}

export function issueView(issue) {
  const { repo, id, number, pull } = issue;
  const links = { url: apiUrl(repo, `/pulls/${number}`), html_url: issueUrl(issue) };
  return shape("issue", {
    ...conversationView(issue),
    id,
    node_id: pull ? nodeId("PR", pull.id) : nodeId("I", id),
    url: apiUrl(repo, `/issues/${number}`),
    repository_url: apiUrl(repo),
    timeline_url: apiUrl(repo, `/issues/${number}/timeline`),
    comments: issue.comments.length,
    reactions: reactionSummary(issue),
    state_reason: issue.stateReason ?? null,
    closed_by: userView(issue.closedBy),
    performed_via_github_app: appView(issue.user.app),
    ...(pull
      ? { draft: pull.draft, pull_request: { ...links, merged_at: pull.mergedAt ?? null } }
      : { issue_dependencies_summary: dependencySummary(issue) }),
  });
}

export function reactionSummary({ reactions }) {
  const counts = {};
  for (const { content } of reactions) counts[content] = (counts[content] ?? 0) + 1;
  return shape("reaction-rollup", { total_count: reactions.length, ...counts });
}

export function commentView(comment) {
  const { id, issue, user, body } = comment;
  return {
    id,
    node_id: nodeId("IC", id),
    url: apiUrl(issue.repo, `/issues/comments/${id}`),
    html_url: `${issueUrl(issue)}#issuecomment-${id}`,
    issue_url: apiUrl(issue.repo, `/issues/${issue.number}`),
    body,
    reactions: reactionSummary(comment),
    performed_via_github_app: appView(user.app),
    ...authorship(issue.repo, user),
    ...times(comment),
  };
}

export const teamView = ({ id, slug }) => shape("team", { id, node_id: nodeId("T", id), name: slug, slug });

export function pullView(issue) {
  const { repo, pull, number } = issue;
  const place = { repo: repositoryView(repo), user: userView(repo.owner) };
  const end = (ref, sha) => ({ label: `${repo.owner.login}:${ref}`, ref, sha, ...place });
  return shape("pull-request-simple", {
    ...conversationView(issue),
    id: pull.id,
    node_id: nodeId("PR", pull.id),
    url: apiUrl(repo, `/pulls/${number}`),
    issue_url: apiUrl(repo, `/issues/${number}`),
    head: end(pull.head, pull.headSha),
    base: end(pull.base, pull.baseSha),
    draft: pull.draft,
    merged_at: pull.mergedAt ?? null,
    merge_commit_sha: pull.mergeSha ?? null,
    requested_reviewers: pull.reviewers.map(userView),
    requested_teams: pull.teams.map(teamView),
  });
}

export function reviewView({ id, issue, user, body, state, commitId, submittedAt }) {
  const html_url = `${issueUrl(issue)}#pullrequestreview-${id}`;
  const pull_request_url = apiUrl(issue.repo, `/pulls/${issue.number}`);
  return {
    id,
    node_id: nodeId("PRR", id),
    body,
    state,
    commit_id: commitId,
    submitted_at: submittedAt,
    html_url,
    pull_request_url,
    _links: { html: { href: html_url }, pull_request: { href: pull_request_url } },
    ...authorship(issue.repo, user),
  };
}

export function commitView(repo, { sha, tree, parents, author, committer, message }) {
  const link = (it) => ({ sha: it, url: apiUrl(repo, `/git/commits/${it}`), html_url: webUrl(repo, `/commit/${it}`) });
  const content = { author, committer, message, tree: { sha: tree, url: apiUrl(repo, `/git/trees/${tree}`) } };
  const verification = shape("verification", { reason: "unsigned" });
  return { ...link(sha), node_id: nodeId("C", sha), parents: parents.map(link), ...content, verification };
}

export function fullCommitView(repo, commit) {
  const { sha, node_id, url, html_url, parents, ...content } = commitView(repo, commit);
  const links = { url, html_url, parents };
  return shape("commit", { sha, node_id, ...links, commit: { url, ...content }, author: null, committer: null });
}
