import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";
import { actsAs, authenticate, canSee, tokenAllows } from "./access.ts";
import { GIT_ENV, GIT_TIMEOUT_MS } from "./git.ts";
import { Reply } from "./http.ts";
import { serveLfs } from "./lfs.ts";
import { noticeRefs } from "./refs.ts";
import { findRepository } from "./state.ts";
import { inGitHubsWords, workflowGuard } from "./workflow-scope.ts";

export const GIT_PATH =
  /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack|\/info\/lfs\/objects\/(?:batch|verify))$/;

const say = (status, text, headers) => new Reply(status, `${text}\n`, { "content-type": "text/plain", ...headers });
const challenge = () => say(401, "Invalid username or token.", { "www-authenticate": 'Basic realm="GitHub"' });

/** Git takes a token only as the password of Basic authentication. */
function callerOf({ hub, headers: { authorization } }) {
  try {
    return !authorization || /^basic /i.test(authorization) ? authenticate(hub, authorization) : undefined;
  } catch {
    return undefined;
  }
}

export async function serveGit(request) {
  const { hub, url } = request;
  const [, name, service] = GIT_PATH.exec(url.pathname);
  const isLfs = service.startsWith("/info/lfs/");
  const isPush = isLfs
    ? JSON.parse(request.raw.toString()).operation !== "download"
    : `${service}${url.search}`.includes("git-receive-pack");
  const [repo, caller] = [findRepository(hub, name), callerOf(request)];
  if (!caller || (!caller.user && (isPush || !repo || repo.private))) return challenge();
  request.caller = caller;
  if (!repo || !canSee(caller, repo)) return say(404, "Repository not found.");
  if (
    !tokenAllows(caller, repo, "contents", isPush ? "write" : "read") ||
    (isPush && !actsAs({ caller, repo }, "write"))
  ) {
    return say(403, `Permission to ${name}.git denied to ${caller.user.login}.`);
  }
  if (isPush && repo.archived) return say(403, "This repository was archived so it is read-only.");
  if (isLfs) return serveLfs(request, repo);

  const reply = await runBackend(request, `/${basename(repo.dir)}${service}`);
  if (service === "/git-receive-pack") noticeRefs(repo, caller.user);
  return reply;
}

async function runBackend({ hub, method, url, headers, raw, caller }, path) {
  const isPush = path.endsWith("/git-receive-pack");
  const env = {
    ...GIT_ENV,
    ...(isPush && workflowGuard(hub, caller)),
    GIT_PROJECT_ROOT: hub.dir,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: headers["git-protocol"],
    PATH_INFO: path,
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: method,
    REMOTE_USER: caller.user?.login,
    CONTENT_TYPE: headers["content-type"],
    CONTENT_LENGTH: String(raw.length),
    HTTP_CONTENT_ENCODING: headers["content-encoding"],
  };
  const options = { env, encoding: "buffer", timeout: GIT_TIMEOUT_MS, maxBuffer: 256 * 1024 * 1024 };
  const running = promisify(execFile)("git", ["http-backend"], options);
  // The backend may answer without reading its input, and it words its own failures as a response.
  running.child.stdin.on("error", () => {}).end(raw);
  const { stdout } = await running.catch((error) => (error.stdout?.length > 0 ? error : Promise.reject(error)));
  const end = stdout.indexOf("\r\n\r\n");
  const lines = stdout.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
  const body = stdout.subarray(end + 4);
  return new Reply(Number.parseInt(Status), isPush ? inGitHubsWords(caller, body) : body, fields);
}
