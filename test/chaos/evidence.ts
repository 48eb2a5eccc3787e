import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { apiOf } from "../support/issue.ts";

const MAX_PAGES = 200;

/** Makes agent.mjs the world's agent, and returns the way to read its journal. */
export function useJournallingAgent(world, thinkingMs = 0) {
  const journal = join(world.folder, "journal.jsonl");
  writeFileSync(journal, "");
  world.config.agents.script.command = [
    process.execPath,
    fileURLToPath(new URL("agent.mjs", import.meta.url)),
    journal,
    String(thinkingMs),
  ];
  return () =>
    readFileSync(journal, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
}

async function allPages(read) {
  const rows = [];
  for (let page = 1; page <= MAX_PAGES; page++) {
    const more = await read(page);
    if (!more?.length) return rows;
    rows.push(...more);
  }
  throw new Error(`A list has more than ${MAX_PAGES} pages.`);
}

async function readComments(repo, number) {
  const api = apiOf("operator");
  const comments = [];
  for (const { id, body, user } of await api.get(`${repo}/issues/${number}/comments`)) {
    const byBot = user.login === "forgehand";
    const reactions = byBot ? null : await api.get(`${repo}/issues/comments/${id}/reactions`);
    comments.push({ id, body, byBot, reacted: reactions?.some((each) => each.user.login === "forgehand") ?? false });
  }
  return comments;
}

async function readPull(repo, { number, head, title, body, state, merged }) {
  const reviews = await allPages((page) => apiOf("operator").get(`${repo}/pulls/${number}/reviews?page=${page}`));
  return {
    number,
    branch: head.label,
    title,
    body,
    state: merged ? "merged" : state,
    comments: await readComments(repo, number),
    reviews: reviews
      .filter(({ user }) => user?.login === "forgehand")
      .map((review) => ({ body: review.body, commit: review.commit_id, state: review.state })),
  };
}

/** All that the checker goes by: the forge, what people wrote, and the agent's journal. Never Forgehand's database. */
export async function gatherEvidence(lives, journal) {
  const api = apiOf("operator");
  const evidence = [];
  for (const home of new Set(lives.map((life) => life.home))) {
    const repo = `/repos/${home.repository.fullName}`;
    const pulls = await allPages((page) => api.get(`${repo}/pulls?state=all&page=${page}`));
    const tree = await allPages(
      async (page) => (await api.get(`${repo}/git/trees/main?recursive=1&page=${page}`)).tree,
    );

    for (const { number, notes } of lives.filter((life) => life.home === home)) {
      const own = pulls.filter(({ head }) => head.label.startsWith(`forgehand/issue-${number}/`));
      evidence.push({
        name: `${home.project}#${number}`,
        state: (await api.get(`${repo}/issues/${number}`)).state,
        comments: await readComments(repo, number),
        pulls: await Promise.all(own.map((pull) => readPull(repo, pull))),
        files: tree.map(({ path }) => path),
        notes,
        journal: journal.filter(({ project, issue }) => project === home.project && issue === number),
      });
    }
  }
  return evidence;
}
