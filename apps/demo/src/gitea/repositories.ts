import pRetry from "p-retry";
import type { Account } from "./accounts.ts";
import { giteaApi, GiteaRefusal } from "./api.ts";

type Webhook = { target: string; secret: string; contentType?: "json" | "form" };

type NewRepository = {
  name: string;
  /** Text by path, for the first commit. With none, the repository stays empty. */
  files: Record<string, string>;
  defaultBranch?: string;
  private?: boolean;
  objectFormat?: "sha1" | "sha256";
  /** Logins that get write access. */
  collaborators?: string[];
};

/** Repeats a call while Gitea finishes something in the background. */
function whileBusy(call: () => Promise<unknown>, isBusy: (refusal: GiteaRefusal) => boolean): Promise<unknown> {
  const pace = { retries: Infinity, minTimeout: 100, factor: 1, maxRetryTime: 30_000 };
  return pRetry(call, { ...pace, shouldRetry: ({ error }) => error instanceof GiteaRefusal && isBusy(error) });
}

export async function createRepository(url: string, owner: Account, wanted: NewRepository) {
  const { name, defaultBranch = "main", collaborators = [] } = wanted;
  const api = giteaApi(url, owner.token);
  const settings = {
    name,
    default_branch: defaultBranch,
    private: wanted.private,
    object_format_name: wanted.objectFormat,
  };
  const { id, full_name: fullName } = await api.post<{ id: number; full_name: string }>("/user/repos", settings);
  const repo = `/repos/${fullName}`;
  for (const login of collaborators) await api.put(`${repo}/collaborators/${login}`, { permission: "write" });

  const files = Object.entries(wanted.files).map(([path, text]) => ({
    operation: "create",
    path,
    content: Buffer.from(text).toString("base64"),
  }));
  if (files.length > 0) {
    await api.post(`${repo}/contents`, { message: "Add the first files", new_branch: defaultBranch, files });
    const readBranch = () => api.get(`${repo}/branches/${defaultBranch}`);
    await whileBusy(readBranch, ({ status }) => status === 404);
  }
  return { id, fullName, defaultBranch, htmlUrl: `${url}/${fullName}`, cloneUrl: `${url}/${fullName}.git` };
}

export async function mergePullRequest(url: string, who: Account, fullName: string, number: number, style = "merge") {
  const merge = () => giteaApi(url, who.token).post(`/repos/${fullName}/pulls/${number}/merge`, { Do: style });
  // Gitea answers 405 to most merges that it will not do; only the text marks the one that may pass.
  await whileBusy(merge, ({ status, body }) => status === 405 && /try again later/i.test(body));
}

export function addWebhook(url: string, owner: Account, fullName: string, hook: Webhook): Promise<{ id: number }> {
  return giteaApi(url, owner.token).post(`/repos/${fullName}/hooks`, {
    type: "gitea",
    active: true,
    // Gitea expands the first two to their assignment, comment, review and sync events.
    events: ["issues", "pull_request", "status", "push"],
    config: { url: hook.target, secret: hook.secret, content_type: hook.contentType ?? "json" },
  });
}
