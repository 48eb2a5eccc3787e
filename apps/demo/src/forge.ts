import type { Pull } from "@forgehand/shared/domain";
import { askRevOf } from "@forgehand/forges";
import { BOT_SCOPES, createAccount } from "./gitea/accounts.ts";
import { giteaApi } from "./gitea/api.ts";
import { addWebhook, createRepository, mergePullRequest } from "./gitea/repositories.ts";
import type { LocalGitea } from "./gitea/server.ts";
import { type OWN_CHANGE, SAMPLE, sampleFiles, sampleIssue } from "./sample.ts";

/** The first issue of a new repository. */
export const ISSUE = 1;

type PullRequest = { title: string; body: string; merged: boolean; draft: boolean };
type Note = { path: string; position: number; body: string };

/** The sample repository on Gitea, and what the operator can see and do there. */
export type DemoForge = Awaited<ReturnType<typeof createDemoForge>>;

export async function createDemoForge(gitea: LocalGitea) {
  const { url } = gitea;
  const operator = await createAccount(gitea, "operator");
  const bot = await createAccount(gitea, "forgehand", BOT_SCOPES);
  const wanted = { name: SAMPLE.name, files: sampleFiles(), collaborators: [bot.login] };
  const { fullName, htmlUrl } = await createRepository(url, operator, wanted);
  const api = giteaApi(url, operator.token);
  const repo = `/repos/${fullName}`;
  const issue = `${repo}/issues/${ISSUE}`;

  return {
    url,
    operator,
    bot,
    fullName,
    htmlUrl,
    issueUrl: `${htmlUrl}/issues/${ISSUE}`,
    /** This address of the login page leads on to `page`. */
    signInUrl: (page: string) => `${url}/user/login?redirect_to=${new URL(page).pathname}`,

    addWebhook: (target: string, secret: string) => addWebhook(url, operator, fullName, { target, secret }),
    assignIssue: () => api.post(`${repo}/issues`, { ...sampleIssue(), assignees: [bot.login] }),
    comment: (body: string, number = ISSUE) => api.post(`${repo}/issues/${number}/comments`, { body }),
    async openOwnPull({ title, path, text }: typeof OWN_CHANGE): Promise<Pull> {
      const [head, content] = ["discounts", Buffer.from(text).toString("base64")];
      await api.post(`${repo}/contents/${path}`, { message: title, new_branch: head, content });
      const made = await api.post<{ number: number; html_url: string }>(`${repo}/pulls`, { title, head, base: "main" });
      return { number: made.number, url: made.html_url, state: "open" };
    },
    merge: ({ number }: Pull) => mergePullRequest(url, operator, fullName, number),

    pull: ({ number }: Pull) => api.get<PullRequest>(`${repo}/pulls/${number}`),
    diff: async ({ number }: Pull) => (await api.get<string | undefined>(`${repo}/pulls/${number}.diff`)) ?? "",
    /** What the bot has written on the pull request, in order: its reviews with their notes, and its replies. */
    async reviewTrail({ number }: Pull, types = ["review", "comment"]): Promise<string[]> {
      type Entry = { type: string; body: string; review_id: number; user: { login: string } | null };
      const trail: string[] = [];
      const timeline = await api.get<Entry[]>(`${repo}/issues/${number}/timeline`);
      for (const { type, body, review_id: review, user } of timeline) {
        if (user?.login !== bot.login || !types.includes(type)) continue;
        const notes =
          type === "review" ? await api.get<Note[]>(`${repo}/pulls/${number}/reviews/${review}/comments`) : [];
        trail.push([body, ...notes.map((note) => `${note.path}:${note.position}: ${note.body}`)].join("\n\n"));
      }
      return trail;
    },
    isIssueClosed: async () => (await api.get<{ state: string }>(issue)).state === "closed",
    /** Null until the ask has been posted. */
    async askComment(rev: number): Promise<string | null> {
      const comments = await api.get<{ body: string; user: { login: string } }[]>(`${issue}/comments`);
      return comments.find(({ body, user }) => user.login === bot.login && askRevOf(body) === rev)?.body ?? null;
    },
  };
}
