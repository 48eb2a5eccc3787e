import { actsAs, canSee, hasRole, notAccessible } from "./access.ts";
import { announce } from "./hooks.ts";
import { created, found, invalid, limitLength, ordered, paged, refuse, Reply } from "./http.ts";
import { fullPullView, reopenBranches } from "./pull-branches.ts";
import { isAssignable } from "./repositories.ts";
import { byId, findUser, nextId, remove, sameName, stamps, timestamp, touch } from "./state.ts";
import { addEvent, noticeMentions } from "./timeline.ts";
import { issueView, labelView, repositoryView, userView } from "./views.ts";

const MAX_ASSIGNEES = 10;
const nameOf = (it) => it.name ?? it.login ?? it;

export function issueOf({ hub, repo, params, caller, route }) {
  const number = Number(params.issue_number);
  const departed = repo.departedIssues.get(number);
  if (departed === "deleted") refuse(410, "This issue was deleted");
  if (departed && route.operation.responses[301] && canSee(caller, departed.repo)) {
    const below = route.template.split("{issue_number}")[1].replace(/\{([^{}]+)\}/g, (_, name) => params[name]);
    const location = encodeURI(`${hub.api}/repositories/${departed.repo.id}/issues/${departed.number}${below}`);
    throw new Reply(301, { message: "Moved Permanently", url: location }, { location });
  }
  const issue = found(repo.issues.find((it) => it.number === number));
  if (!issue.pull && !repo.has_issues) refuse(410, "Issues are disabled for this repo");
  return issue;
}

/** The same change is an `issues` event on an issue and a `pull_request` event on a pull request. */
export function announceChange(issue, user, action, details = {}) {
  const subject = () =>
    issue.pull ? { number: issue.number, pull_request: fullPullView(issue) } : { issue: issueView(issue) };
  announce(issue.repo, user, issue.pull ? "pull_request" : "issues", action, () => ({ ...subject(), ...details }));
}

function checkText({ title, body }) {
  if (title !== undefined && !String(title ?? "").trim()) invalid("Issue", { field: "title", code: "missing_field" });
  limitLength("Issue", "title", String(title), 256);
  limitLength("Issue", "body", body);
}

export function addIssue({ hub, repo, caller: { user }, body }, pull) {
  checkText(body);
  const lists = { labels: [], assignees: [], comments: [], reactions: [], timeline: [], blockedBy: [] };
  const text = { title: String(body.title).trim(), body: body.body };
  const names = { id: nextId(hub, "issue"), number: ++repo.lastNumber };
  const issue = { repo, user, pull, state: "open", ...names, ...text, ...lists, ...stamps() };
  repo.issues.push(issue);
  noticeMentions(issue, user, issue.body);
  return issue;
}

export function setState(issue, user, state, reason) {
  if (issue.state === state) return;
  const isClosed = state === "closed";
  if (issue.pull && !isClosed) reopenBranches(issue);
  Object.assign(issue, { state, closedAt: isClosed ? timestamp() : undefined, closedBy: isClosed ? user : undefined });
  if (!issue.pull) issue.stateReason = isClosed ? (reason ?? "completed") : "reopened";
  addEvent(issue, user, isClosed ? "closed" : "reopened", { state_reason: issue.stateReason ?? null });
  announceChange(issue, user, isClosed ? "closed" : "reopened");
}

export function editIssue(request, issue) {
  const { caller, body } = request;
  if (issue.user !== caller.user && !actsAs(request, "triage")) refuse(403, "Must have admin rights to Repository.");
  checkText(body);
  if (body.state) setState(issue, caller.user, body.state, body.state_reason);
  const fields = ["title", "body"].filter((field) => body[field] !== undefined && body[field] !== issue[field]);
  if (fields.length === 0) return;
  const changes = Object.fromEntries(fields.map((field) => [field, { from: issue[field] ?? "" }]));
  if (changes.title) addEvent(issue, caller.user, "renamed", { rename: { from: issue.title, to: String(body.title) } });
  for (const field of fields) issue[field] = body[field] === null ? null : String(body[field]);
  touch(issue);
  if (changes.body) noticeMentions(issue, caller.user, issue.body);
  announceChange(issue, caller.user, "edited", { changes });
}

/** Makes the list hold just `wanted`, with an event for each difference. */
function replace(list, wanted, onChange) {
  for (const item of list.filter((it) => !wanted.includes(it))) {
    remove(list, item);
    onChange("un", item);
  }
  for (const item of new Set(wanted.filter((it) => !list.includes(it)))) {
    list.push(item);
    onChange("", item);
  }
}

/** Whoever cannot be assigned is dropped without a word, as is the whole wish of a caller without the role. */
function setAssignees(request, issue, logins) {
  const { hub, repo, caller } = request;
  if (!actsAs(request, "triage")) return;
  const hasCommented = (user) => user?.type === "User" && issue.comments.some((comment) => comment.user === user);
  const users = [...new Set(logins.map((it) => findUser(hub, nameOf(it))))];
  const wanted = users.filter((user) => isAssignable(repo, user) || hasCommented(user)).slice(0, MAX_ASSIGNEES);
  replace(issue.assignees, wanted, (prefix, user) => {
    addEvent(issue, caller.user, `${prefix}assigned`, { assignee: userView(user) });
    announceChange(issue, caller.user, `${prefix}assigned`, { assignee: userView(user) });
  });
}

function ensureLabel(repo, name) {
  if (name.length > 50) invalid("Label", { field: "name", code: "invalid", value: name });
  const find = () => repo.labels.find((label) => sameName(label.name, name));
  if (!find()) repo.labels.push({ repo, id: nextId(repo.hub, "label"), name });
  return find();
}

function setLabels({ repo, caller }, issue, names) {
  const wanted = names.map((it) => ensureLabel(repo, nameOf(it)));
  replace(issue.labels, wanted, (prefix, label) => {
    addEvent(issue, caller.user, `${prefix}labeled`, { label: { name: label.name, color: labelView(label).color } });
    announceChange(issue, caller.user, `${prefix}labeled`, { label: labelView(label) });
  });
}

function setLists(request, issue) {
  const {
    labels,
    assignee,
    assignees = assignee === undefined ? undefined : [assignee].filter(Boolean),
  } = request.body;
  if (labels && actsAs(request, "triage")) setLabels(request, issue, labels);
  if (assignees) setAssignees(request, issue, assignees);
  return issueView(issue);
}

function triagedIssue(request) {
  const issue = issueOf(request);
  return actsAs(request, "triage") ? issue : refuse(403, "Must have admin rights to Repository.");
}

function listIssues(request) {
  const { repo, query } = request;
  const { state = "open", assignee, creator, labels } = query;
  const isAssigned = ({ assignees }) =>
    assignee === "none"
      ? assignees.length === 0
      : assignees.some((it) => assignee === "*" || sameName(it.login, assignee));
  const issues = repo.issues
    .filter((issue) => (issue.pull || repo.has_issues) && ["all", issue.state].includes(state))
    .filter((issue) => (!assignee || isAssigned(issue)) && (!creator || sameName(issue.user.login, creator)))
    .filter(
      (issue) => !labels || labels.split(",").every((name) => issue.labels.some((it) => sameName(it.name, name))),
    );
  return paged(request, ordered(issues, query, "desc"), { tellsLast: false }).map(issueView);
}

const allIssues = (hub) => hub.repos.flatMap((repo) => repo.issues);

/** The description does not enable this route for Apps. */
function listOwnIssues(request) {
  const { hub, caller, query } = request;
  if (caller.installation) notAccessible(caller);
  if (!caller.user) refuse(401, "Requires authentication");
  if (query.filter !== "all") throw new Error("This server models only the filter `all`.");
  const { state = "open" } = query;
  const issues = allIssues(hub)
    .filter(({ repo }) => hasRole(repo, caller.user, "read") && canSee(caller, repo))
    .filter((issue) => (issue.pull || issue.repo.has_issues) && ["all", issue.state].includes(state));
  return paged(request, ordered(issues, query, "desc"), { tellsLast: false }).map((issue) => ({
    ...issueView(issue),
    repository: repositoryView(issue.repo),
  }));
}

export function deleteIssue(issue) {
  const { repo } = issue;
  announceChange(issue, repo.owner, "deleted");
  remove(repo.issues, issue);
  repo.departedIssues.set(issue.number, "deleted");
  for (const other of allIssues(repo.hub)) {
    remove(other.blockedBy, issue);
    other.timeline = other.timeline.filter((entry) => entry.source !== issue);
  }
}

export function transferIssue(issue, target) {
  const { repo, number } = issue;
  const before = issueView(issue);
  remove(repo.issues, issue);
  repo.departedIssues.set(number, issue);
  const labels = target.labels.filter((label) => issue.labels.some((it) => sameName(it.name, label.name)));
  Object.assign(issue, { repo: target, id: nextId(repo.hub, "issue"), number: ++target.lastNumber, labels });
  target.issues.push(issue);
  addEvent(issue, repo.owner, "transferred");
  const changes = { new_issue: issueView(issue), new_repository: repositoryView(target) };
  announce(repo, repo.owner, "issues", "transferred", () => ({ issue: before, changes }));
  return { number: issue.number };
}

export const issueRoutes = {
  "GET /issues": listOwnIssues,
  "GET ~/issues": listIssues,
  "GET ~/issues/{issue_number}": (request) => issueView(issueOf(request)),
  "POST ~/issues"(request) {
    if (!request.repo.has_issues) refuse(410, "Issues has been disabled in this repository.");
    const issue = addIssue(request);
    announceChange(issue, issue.user, "opened");
    return created(setLists(request, issue));
  },
  "PATCH ~/issues/{issue_number}"(request) {
    const issue = issueOf(request);
    editIssue(request, issue);
    return setLists(request, issue);
  },
  "POST ~/issues/{issue_number}/assignees"(request) {
    const issue = issueOf(request);
    setAssignees(request, issue, [...issue.assignees, ...(request.body.assignees ?? [])]);
    return created(issueView(issue));
  },
  "DELETE ~/issues/{issue_number}/assignees"(request) {
    const issue = issueOf(request);
    const kept = issue.assignees.filter((user) => !request.body.assignees?.some((it) => sameName(it, user.login)));
    setAssignees(request, issue, kept);
    return issueView(issue);
  },
  "POST ~/issues/{issue_number}/labels"(request) {
    const issue = triagedIssue(request);
    setLabels(request, issue, [...issue.labels, ...(request.body.labels ?? [])]);
    return issue.labels.map(labelView);
  },
  "DELETE ~/issues/{issue_number}/labels/{name}"(request) {
    const issue = triagedIssue(request);
    const kept = issue.labels.filter((label) => !sameName(label.name, request.params.name));
    if (kept.length === issue.labels.length) refuse(404, "Label does not exist");
    setLabels(request, issue, kept);
    return issue.labels.map(labelView);
  },
  "GET ~/issues/{issue_number}/dependencies/blocked_by"(request) {
    const blockers = issueOf(request).blockedBy.filter((it) => canSee(request.caller, it.repo));
    return paged(request, blockers).map((it) => ({ ...issueView(it), repository: repositoryView(it.repo) }));
  },
  "POST ~/issues/{issue_number}/dependencies/blocked_by"(request) {
    const issue = triagedIssue(request);
    const blocker = found(byId(allIssues(request.hub), request.body.issue_id));
    found(canSee(request.caller, blocker.repo));
    const isCircular = blocker === issue || blocker.blockedBy.includes(issue);
    if (isCircular || issue.pull || blocker.pull || issue.blockedBy.includes(blocker)) {
      invalid("Issue", { field: "issue_id", code: "invalid" });
    }
    issue.blockedBy.push(blocker);
    addEvent(issue, request.caller.user, "blocked_by_added");
    return created(issueView(issue));
  },
  "DELETE ~/issues/{issue_number}/dependencies/blocked_by/{issue_id}"(request) {
    const issue = triagedIssue(request);
    remove(issue.blockedBy, found(byId(issue.blockedBy, request.params.issue_id)));
    addEvent(issue, request.caller.user, "blocked_by_removed");
    return issueView(issue);
  },
};
