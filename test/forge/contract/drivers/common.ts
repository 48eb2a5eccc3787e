import { expect } from "vitest";
import { soon } from "../soon.ts";

/** What a person does alike on every forge, since Gitea's API began as a copy of GitHub's. */
export function commonActs(api, fullName) {
  const repo = `/repos/${fullName}`;
  return {
    login: async () => (await api("GET", "/user")).login,
    rename: (from, name) => api("PATCH", `/repos/${from}`, { name }),
    removeWebhook: (id) => api("DELETE", `${repo}/hooks/${id}`),

    openIssue: async (title, body) => (await api("POST", `${repo}/issues`, { title, body })).number,
    setIssueState: (number, state) => api("PATCH", `${repo}/issues/${number}`, { state }),
    say: async (number, body) => String((await api("POST", `${repo}/issues/${number}/comments`, { body })).id),
    editComment: (id, body) => api("PATCH", `${repo}/issues/comments/${id}`, { body }),
    reactionsTo: async (id) =>
      ((await api("GET", `${repo}/issues/comments/${id}/reactions`)) ?? []).map(({ content }) => content),

    openPull: async ({ branch, base, title }) =>
      (await api("POST", `${repo}/pulls`, { head: branch, base, title })).number,
    withdrawReviewRequest: (number, login) =>
      api("DELETE", `${repo}/pulls/${number}/requested_reviewers`, { reviewers: [login] }),
    readPull: (number) => api("GET", `${repo}/pulls/${number}`),
    setPullState: (number, state) => api("PATCH", `${repo}/pulls/${number}`, { state }),
    setStatus: (commit, context, state, more) => api("POST", `${repo}/statuses/${commit}`, { context, state, ...more }),
  };
}

/** A forge answers 405 to a merge while it is still looking for conflicts. */
export function onceMergeable(merge) {
  return soon(() =>
    merge().catch((error) => {
      if (error.status === 405) expect.fail(error.message);
      throw error;
    }),
  );
}
