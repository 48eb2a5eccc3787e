import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { actsAs, hasRole } from "./access.ts";
import { branchTip, commitFiles, git } from "./git.ts";
import { found, invalid, noContent, paged, refuse } from "./http.ts";
import { noticeRefs } from "./refs.ts";
import { findUser, fullName, nextId, sameName, stamps, touch } from "./state.ts";
import { repositoryView, userView } from "./views.ts";

const SETTINGS = ["name", "private", "archived", "has_issues", "default_branch", "delete_branch_on_merge"];
const GIT_CONFIG = `[receive]
hideRefs = refs/pull
autogc = false
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
[core]
fsync = none
`;

const isTaken = (hub, owner, name) => hub.repos.some((it) => it.owner === owner && sameName(it.name, name));

export function addRepository(hub, owner, name, options) {
  const { files = { "README.md": `# ${name}\n` }, defaultBranch = "main", collaborators } = options;
  if (isTaken(hub, owner, name)) throw new Error(`${owner.login}/${name} exists. Choose another name.`);
  const id = nextId(hub, "repository");
  const repo = {
    hub,
    id,
    owner,
    name,
    collaborators,
    dir: join(hub.dir, `${id}.git`),
    private: options.private ?? false,
    default_branch: defaultBranch,
    archived: false,
    has_issues: true,
    delete_branch_on_merge: false,
    allowsDrafts: true,
    teams: [],
    lastNumber: 0,
    refs: new Map(),
    answers: new Map(),
    departedIssues: new Map(),
    formerNames: [],
    issues: [],
    labels: [],
    statuses: [],
    checkRuns: [],
    runs: [],
    hooks: [],
    ...stamps(),
  };
  git(repo, ["init", "--quiet", "--bare", "--template=", `--initial-branch=${defaultBranch}`]);
  appendFileSync(join(repo.dir, "config"), GIT_CONFIG);
  if (Object.keys(files).length > 0) commitFiles(repo, { branch: defaultBranch, user: owner, message: "Begin", files });
  noticeRefs(repo, owner);
  hub.repos.push(repo);
  return repo;
}

export const isAssignable = (repo, user) =>
  user?.type === "User" && hasRole(repo, user, repo.owner.type === "Organization" ? "read" : "write");

function getRepository({ repo, caller: { user } }) {
  // An App's bot has no role, so it is told that it may do nothing, whatever its permissions.
  const roles = { admin: "admin", maintain: "maintain", push: "write", triage: "triage", pull: "read" };
  const permissions = Object.fromEntries(Object.entries(roles).map(([key, role]) => [key, hasRole(repo, user, role)]));
  permissions.pull ||= user?.type === "User";
  return { ...repositoryView(repo), permissions: user && permissions };
}

function updateRepository(request) {
  const { hub, repo, body } = request;
  if (!actsAs(request, "admin")) refuse(404, "Not Found");
  if (repo.archived && body.archived !== false) refuse(403, "Repository was archived so is read-only.");
  const unmodelled = Object.keys(body).filter((key) => !SETTINGS.includes(key));
  if (unmodelled.length > 0) throw new Error(`This server does not model the settings ${unmodelled.join(", ")}.`);
  const isRenamed = body.name && !sameName(body.name, repo.name);
  if (isRenamed && isTaken(hub, repo.owner, body.name)) {
    invalid("Repository", { field: "name", message: "name already exists on this account" });
  }
  if (body.default_branch) {
    if (!branchTip(repo, body.default_branch)) invalid("Repository", { field: "default_branch", code: "invalid" });
    git(repo, ["symbolic-ref", "HEAD", `refs/heads/${body.default_branch}`]);
  }
  if (isRenamed) repo.formerNames.push(fullName(repo));
  touch(Object.assign(repo, body));
  return getRepository(request);
}

export const repositoryRoutes = {
  "GET ~": getRepository,
  "PATCH ~": updateRepository,
  "GET ~/collaborators/{username}/permission"(request) {
    const { hub, repo, params } = request;
    if (!actsAs(request, "write")) refuse(403, "Must have push access to view collaborator permission.");
    const user = found(findUser(hub, params.username));
    const permission =
      ["admin", "write", "read"].find((role) => hasRole(repo, user, role)) ?? (repo.private ? "none" : "read");
    return { permission, role_name: permission, user: { ...userView(user), role_name: permission } };
  },
  "GET ~/assignees"(request) {
    const users = request.hub.users.filter((user) => isAssignable(request.repo, user));
    users.sort((a, b) => a.login.localeCompare(b.login));
    return paged(request, users).map(userView);
  },
  "GET ~/assignees/{assignee}": ({ hub, repo, params }) =>
    found(isAssignable(repo, findUser(hub, params.assignee))) && noContent(),
};
