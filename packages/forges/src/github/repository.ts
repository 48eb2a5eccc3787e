import { z } from "zod";
import { name, time } from "../answers.ts";
import { type Comment, type ForgeRepository, type Issue, type RepositoryAddress, sameLogin } from "../forge.ts";
import { commonHistory } from "../history.ts";
import { commonWrites, type Query, toBlocker } from "../routes.ts";
import * as common from "../shapes.ts";
import { githubCi } from "./ci.ts";
import { changesSince } from "./feed.ts";
import { download, filesIn } from "./files.ts";
import { githubPulls } from "./pulls.ts";
import { githubReviews } from "./reviews.ts";
import { repositoryRoutes, type Server } from "./routes.ts";
import * as shapes from "./shapes.ts";
import { findTimeline } from "./timeline.ts";

const access = z.object({ permission: z.string() });
const changed = common.change.extend({ updated_at: time });
const issue = common.issue.extend({
  repository_url: name,
  issue_dependencies_summary: z.object({ total_blocked_by: z.number() }).nullish(),
});

export function githubRepository(server: Server, address: RepositoryAddress): ForgeRepository {
  const routes = repositoryRoutes(server, address);
  const { client, credentials, bot, repo, web, find, findBy, list, create } = routes;
  const { url, label } = client.config;

  const toIssue = (row: z.infer<typeof issue>): Issue => ({
    ...common.toIssue(row, web),
    files: filesIn(row.body, url, `issues/${row.number}`),
    hasDependencies: Boolean(row.issue_dependencies_summary?.total_blocked_by),
  });

  const toComment = (number: number, row: z.infer<typeof shapes.comment>, edited = false): Comment => ({
    ...shapes.toComment(row, edited),
    url: `${web}/issues/${number}#issuecomment-${row.id}`,
  });

  const openIssues = async () => (await list("/issues", { state: "open" }, changed)).filter((row) => !row.pull_request);

  async function feed<Row extends { id: number; updated_at: Date }>(
    path: string,
    query: Query,
    row: z.ZodType<Row>,
    since: Date,
  ): Promise<Row[]> {
    const { asked, isWanted } = changesSince(since);
    return (await list(path, { ...query, since: asked }, row)).filter(isWanted);
  }

  /** `permission` gives a maintainer as `write`, and one who triages as `read`. Only an App's login has brackets. */
  async function isWriter(login: string): Promise<boolean> {
    if (login === "" || login.endsWith("[bot]") || sameLogin(login, await bot())) return false;
    const found = await find(`/collaborators/${encodeURIComponent(login)}/permission`, access);
    return found?.permission === "write" || found?.permission === "admin";
  }

  return {
    ...commonWrites(routes),
    ...githubPulls(routes),
    ...githubReviews(routes),
    ...githubCi(routes),
    findTimeline: (number) => findTimeline(routes, number),
    download: (file, maxBytes) => download(routes, file, maxBytes),
    listFiles: async ({ body }) => filesIn(body, url),
    botIdentity: () => server.identityFor(repo),
    ...commonHistory(routes),
    findTip: routes.findTip,
    hasBranch: async (branch) => (await routes.findTip(branch)) !== null,

    async git() {
      const login = Buffer.from(`x-access-token:${await credentials.tokenFor(repo)}`).toString("base64");
      return { url: `${web}.git`, authorization: `Basic ${login}`, caFile: client.caFile };
    },

    async listChanges(since) {
      const rows = since ? await feed("/issues", { state: "all" }, changed, since) : await openIssues();
      return rows.map((row) => common.toChange(row)).reverse();
    },

    listRecentComments: async (since) =>
      common.toRecentComments(await feed("/issues/comments", {}, common.recentComment, since)),

    async findWriters(logins) {
      const writers: string[] = [];
      for (const login of logins) if (await isWriter(login)) writers.push(login);
      return writers;
    },

    // An issue does not carry its repository's id, and another repository may have taken the name.
    async findIssue(number) {
      const row = await find(`/issues/${number}`, issue);
      if (row) await routes.confirm();
      return row && toIssue(row);
    },

    async findOwnIssues(since) {
      const self = await bot();
      const issues = (await list("/issues", { state: "all", since: since.toISOString() }, issue)).map(toIssue);
      return issues.filter(({ author, isPull }) => !isPull && sameLogin(author, self)).sort(common.byNumber);
    },

    async findComments(number) {
      const rows = await findBy(() => list(`/issues/${number}/comments`, {}, shapes.comment));
      return rows && (await routes.withEditors(rows)).map((row) => toComment(number, row, row.editor !== "nobody"));
    },

    async listOpenBlockers(number) {
      return (await list(`/issues/${number}/dependencies/blocked_by`, {}, issue))
        .filter((row) => row.state === "open")
        .map((row) => {
          const fullName = row.repository_url.split("/").slice(-2).join("/");
          return toBlocker(url, fullName, row.number, fullName.toLowerCase() === address.fullName.toLowerCase());
        });
    },

    async createIssue(title, body) {
      const handover = credentials.isApp ? { labels: [label] } : { assignees: [await bot()] };
      return toIssue(await create("/issues", { title: shapes.fitTitle(title), body, ...handover }, issue));
    },

    createComment: async (number, body) =>
      toComment(number, await create(`/issues/${number}/comments`, { body }, shapes.comment)),
  };
}
