import { basename } from "node:path";
import { requireRole } from "./access.ts";
import { shape } from "./description.ts";
import { branchTip, commitFiles, commitsIn, emailOf, findCommit, git, gitBytes } from "./git.ts";
import { isAncestor, readCommit, tryGit } from "./git.ts";
import { announce } from "./hooks.ts";
import { created, found, noContent, paged, refuse, Reply } from "./http.ts";
import { followBranch } from "./pull-branches.ts";
import { findUser, nodeId, timestamp } from "./state.ts";
import { apiUrl, commitView, fullCommitView, webUrl } from "./views.ts";

const NO_COMMIT = "0".repeat(40);

/** Reads the refs after anything has written to the repository, and lets hooks and pull requests know what moved. */
export function noticeRefs(repo, user) {
  const lines = git(repo, ["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"]);
  const old = repo.refs;
  repo.refs = new Map(lines ? lines.split("\n").map((line) => line.split(" ")) : []);
  for (const ref of new Set([...old.keys(), ...repo.refs.keys()])) {
    const [before, after] = [old.get(ref), repo.refs.get(ref)];
    if (before === after) continue;
    repo.pushedAt = timestamp();
    announce(repo, user, "push", undefined, () => pushPayload(repo, user, ref, before, after));
    if (ref.startsWith("refs/heads/")) followBranch(repo, user, ref.slice("refs/heads/".length), before, after);
  }
}

function pushPayload(repo, user, ref, before, after) {
  const toCommit = ({ sha, tree, message, author, committer }) => {
    const url = webUrl(repo, `/commit/${sha}`);
    const person = ({ name, email }) => ({ name, email, username: findUser(repo.hub, name)?.login });
    const people = { author: person(author), committer: person(committer) };
    return { id: sha, tree_id: tree, distinct: true, message, timestamp: committer.date, url, ...people };
  };
  const from = before ?? branchTip(repo, repo.default_branch) ?? after;
  return {
    ref,
    before: before ?? NO_COMMIT,
    after: after ?? NO_COMMIT,
    created: !before,
    deleted: !after,
    forced: Boolean(before && after) && !isAncestor(repo, before, after),
    base_ref: null,
    commits: after ? commitsIn(repo, `${from}..${after}`).map(toCommit) : [],
    head_commit: after ? toCommit(readCommit(repo, after)) : null,
    pusher: { name: user.login, email: emailOf(user) },
    // This event alone names the owner so, and gives these times as seconds.
    repository: {
      owner: { name: repo.owner.login, email: emailOf(repo.owner) },
      created_at: Date.parse(repo.createdAt) / 1000,
      pushed_at: Date.parse(repo.pushedAt) / 1000,
    },
  };
}

export function moveRef(repo, user, ref, sha) {
  git(repo, sha ? ["update-ref", ref, sha] : ["update-ref", "-d", ref]);
  noticeRefs(repo, user);
}

function getRef(repo, ref) {
  if (repo.refs.size === 0) refuse(409, "Git Repository is empty.");
  const sha = found(ref.startsWith("refs/pull/") ? findCommit(repo, ref) : repo.refs.get(ref));
  const object = { type: "commit", sha, url: apiUrl(repo, `/git/commits/${sha}`) };
  return { ref, node_id: nodeId("REF", ref), url: apiUrl(repo, `/git/${encodeURI(ref)}`), object };
}

function entriesAt(repo, sha, path) {
  return git(repo, ["ls-tree", "-z", "--long", sha, "--", path])
    .split("\0")
    .filter(Boolean)
    .map((line) => {
      const [, kind, id, size, file] = /^\d+ (\w+) (\w+) +(\S+)\t(.*)$/s.exec(line);
      const names = { name: basename(file), path: file, url: apiUrl(repo, `/contents/${encodeURI(file)}`) };
      return { type: kind === "tree" ? "dir" : "file", sha: id, size: Number(size) || 0, ...names };
    });
}

function getContents({ repo, params: { path }, query: { ref = repo.default_branch } }) {
  const sha = findCommit(repo, ref) ?? refuse(404, `No commit found for the ref ${ref}`);
  const entry = found(entriesAt(repo, sha, path)[0]);
  if (entry.type === "dir") return shape("content-directory", entriesAt(repo, sha, `${path}/`));
  const content = gitBytes(repo, ["cat-file", "blob", entry.sha]).toString("base64");
  return shape("content-file", { ...entry, encoding: "base64", content: content.replace(/.{1,60}/g, "$&\n") });
}

function putContents(request) {
  requireRole(request, "write");
  const { repo, caller, params, body } = request;
  const { branch = repo.default_branch, message } = body;
  const parent = branchTip(repo, branch);
  if (!parent && repo.refs.size > 0) refuse(404, `Branch ${branch} not found`);
  const [old] = parent ? entriesAt(repo, parent, params.path) : [];
  if (old && !body.sha) refuse(422, 'Invalid request.\n\n"sha" wasn\'t supplied.');
  if (old && body.sha !== old.sha) refuse(409, `${params.path} does not match ${body.sha}`);
  const files = { [params.path]: Buffer.from(body.content, "base64") };
  commitFiles(repo, { branch, user: caller.user, message, files });
  noticeRefs(repo, caller.user);
  const sha = branchTip(repo, branch);
  const commit = commitView(repo, readCommit(repo, sha));
  return new Reply(old ? 200 : 201, { content: entriesAt(repo, sha, params.path)[0], commit });
}

export const refRoutes = {
  "GET ~/branches/{branch}"({ repo, params: { branch } }) {
    const sha = branchTip(repo, branch) ?? refuse(404, "Branch not found");
    return { name: branch, commit: fullCommitView(repo, readCommit(repo, sha)) };
  },
  "GET ~/commits"(request) {
    const { repo, query } = request;
    const commits = commitsIn(repo, found(findCommit(repo, query.sha ?? repo.default_branch))).reverse();
    return paged(request, commits).map((commit) => fullCommitView(repo, commit));
  },
  "GET ~/git/ref/{ref}": ({ repo, params }) => getRef(repo, `refs/${params.ref}`),
  "POST ~/git/refs"(request) {
    requireRole(request, "write");
    const { repo, caller, body } = request;
    const { ref, sha } = body;
    const isName = /^refs\/(heads|tags)\//.test(ref) && tryGit(repo, ["check-ref-format", ref]) !== undefined;
    if (!isName) refuse(422, `${ref} is not a valid ref name.`);
    if (repo.refs.has(ref)) refuse(422, "Reference already exists");
    if (findCommit(repo, sha) !== sha) refuse(422, "Object does not exist");
    if (tryGit(repo, ["update-ref", ref, sha]) === undefined) refuse(422, "Reference update failed");
    noticeRefs(repo, caller.user);
    return created(getRef(repo, ref));
  },
  "DELETE ~/git/refs/{ref}"(request) {
    requireRole(request, "write");
    const { repo, caller, params } = request;
    if (!repo.refs.has(`refs/${params.ref}`)) refuse(422, "Reference does not exist");
    if (params.ref === `heads/${repo.default_branch}`) refuse(422, "Cannot delete the default branch");
    moveRef(repo, caller.user, `refs/${params.ref}`);
    return noContent();
  },
  "GET ~/contents/{path}": getContents,
  "PUT ~/contents/{path}": putContents,
};
