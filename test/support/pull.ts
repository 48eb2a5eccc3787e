import { apiOf, issueOn } from "./issue.ts";
import { until } from "./until.ts";

export const verdict = (verdict, ...findings) => ({ result: { status: "verdict", verdict, findings } });
export const done = (summary) => ({ status: "done", summary });

/** What people do to a pull request, and see of it, on the real Gitea. */
export function pullOn(world, number) {
  const repo = `/repos/${world.repository.fullName}`;
  const api = apiOf("operator");
  const pull = {
    number,
    read: () => api.get(`${repo}/pulls/${number}`),
    head: async () => (await api.get(`${repo}/branches/${(await pull.read()).head.label}`)).commit.id,
    file: async (path) => world.file(path, await pull.head()),
    async history() {
      const commits = await api.get(`${repo}/commits?sha=${await pull.head()}&stat=false&files=false`);
      return commits.map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => parent.sha) }));
    },
    review: (event, body, comments = [], role = "operator") =>
      apiOf(role).post(`${repo}/pulls/${number}/reviews`, { event, body, comments }),
    async botReviews() {
      const reviews = (await api.get(`${repo}/pulls/${number}/reviews`)).filter(
        ({ user }) => user?.login === "forgehand",
      );
      return Promise.all(
        reviews.map(async (review) => ({
          ...review,
          // A request has none, and Gitea deletes it when the review is posted.
          notes:
            review.state === "REQUEST_REVIEW"
              ? []
              : await api.get(`${repo}/pulls/${number}/reviews/${review.id}/comments`),
        })),
      );
    },
    isReady: () =>
      until("the draft to end, and a review to be requested", async () => {
        const { draft, requested_reviewers: reviewers } = await pull.read();
        return !draft && reviewers?.some(({ login }) => login === "operator");
      }),
    setStatus: (sha, state, description) =>
      api.post(`${repo}/statuses/${sha}`, { state, context: "ci/test", description }),
    /** A person commits one file, by default to the pull request's branch. */
    async commit(path, text, onBranch) {
      const branch = onBranch ?? (await pull.read()).head.label;
      const old = await api.get(`${repo}/contents/${path}?ref=${encodeURIComponent(branch)}`).catch(() => null);
      const change = { branch, content: btoa(text), sha: old?.sha, message: `Edit ${path}` };
      return (await api[old ? "put" : "post"](`${repo}/contents/${path}`, change)).commit.sha;
    },
  };
  return pull;
}

/**
 * Restarts Forgehand with `kill -9`, lets ten sweeps and polls go by, and says what was written or run meanwhile. The new
 * process keeps a lease that a stall can outlast, so it may rightly repeat a request: count none after this.
 */
export async function addedByRestart(world) {
  // What a reading that is still owed leads to is not the restart's doing.
  await world.settled({ hints: true });
  const [writes, runs] = [world.proxy.writes().length, (await world.sql(`SELECT 1 FROM "Run"`)).length];
  const forge = world.config.forges.main;
  const { poll } = forge;
  const { lease } = world.config;
  await world.processes.at(-1).crash();
  // With this lease the sweeper comes once a second, like the polls.
  forge.poll = "1s";
  world.config.lease = "2s";
  await world.up();
  forge.poll = poll;
  world.config.lease = lease;
  await world.proxy.more(11, "poll");
  await world.settled();
  return {
    writes: world.proxy
      .writes()
      .slice(writes)
      .map(({ path }) => path),
    runs: (await world.sql(`SELECT 1 FROM "Run"`)).length - runs,
  };
}
export const NOTHING = { writes: [], runs: 0 };

export const AS_OPENED = { title: "Say hello", body: "In my own words.", state: "open" };

/** `role` commits one file to a new branch of `from`, and opens a pull request for it. */
export async function openTheirPull(
  world,
  { role = "writer", from = world.repository.fullName, path = "hello.txt" } = {},
) {
  const api = apiOf(role);
  const change = { new_branch: "hello", content: btoa("helo\n"), message: "Say hello" };
  const { commit } = await api.post(`/repos/${from}/contents/${path}`, change);
  const head = from === world.repository.fullName ? "hello" : `${role}:hello`;
  const { title, body } = AS_OPENED;
  const { number } = await api.post(`/repos/${world.repository.fullName}/pulls`, { title, body, head, base: "main" });
  return { talk: issueOn(world, number), pull: pullOn(world, number), theirs: commit.sha };
}
