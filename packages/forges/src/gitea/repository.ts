import { z } from "zod";
import type { GitRemote } from "@forgehand/git";
import { isFault } from "@forgehand/shared/fault";
import { commitId, orAbsent, parse } from "../answers.ts";
import type { ForgeRepository, Issue, RepositoryAddress } from "../forge.ts";
import { byOrder } from "../sort-key.ts";
import { commonWrites, encodePath, expectSameRepository, toBlocker } from "../routes.ts";
import * as common from "../shapes.ts";
import { listOf } from "./api.ts";
import { giteaCi } from "./ci.ts";
import type { Flavour } from "./flavour.ts";
import { giteaHistory } from "./history.ts";
import { giteaPulls } from "./pulls.ts";
import { giteaReviews, pagesOfNotes } from "./reviews.ts";
import { type Connection, repositoryRoutes } from "./routes.ts";
import * as shapes from "./shapes.ts";
import type { Ask, TimelineReader } from "./whole-lists.ts";
import { findWriters } from "./writers.ts";

type Server = Connection & { flavour: Flavour; git: Omit<GitRemote, "url">; readTimeline: TimelineReader };

const DOWNLOAD_TRIES = 3;

const comments = listOf(common.comment.extend({ assets: listOf(shapes.attachment).optional() }));
/** An entry that refers to something deleted, such as a tracked time or another comment, can come as `null`. */
const timeline = listOf(shapes.timelineEntry.nullable()).transform((rows) => rows.filter((row) => row !== null));

const branchTip = z.object({ commit: z.object({ id: commitId }) });

export function giteaRepository(server: Server, address: RepositoryAddress): ForgeRepository {
  const { api, url, git, bot, readTimeline } = server;
  const routes = repositoryRoutes(server, address);
  const { repo, web, get, find, list, create } = routes;
  const issueUrl = (number: number) => `${web}/issues/${number}`;

  function toIssue(row: z.infer<typeof shapes.issue>): Issue {
    expectSameRepository(address, row.repository.id);
    return { ...common.toIssue(row, web), files: row.assets ?? [] };
  }

  /** For an issue that does not exist, these routes answer 500. Only the issue's own route can tell that from a fault. */
  async function findBelowIssue<T>(number: number, route: string, read: (ask: Ask) => Promise<T>): Promise<T | null> {
    const path = `/api/v1${repo}/issues/${number}/${route}`;
    try {
      return await read((query) => api.send({ method: "GET", path: path + query, mayFail: true }));
    } catch (error) {
      if (!isFault(error, "forge_error", "forge_not_found")) throw error;
      if (!(await find(`/issues/${number}`, common.change))) return null;
      return read((query) => api.send({ method: "GET", path: path + query }));
    }
  }

  // This route ignores paging.
  const readComments = (number: number) =>
    findBelowIssue(number, "comments", async (ask) => parse(await ask(""), comments));

  return {
    ...commonWrites(routes),
    ...giteaPulls(routes),
    ...giteaReviews(routes),
    ...giteaCi(routes, server.flavour),
    git: async () => ({ ...git, url: `${web}.git` }),
    botIdentity: server.botIdentity,
    findWriters: (logins) => findWriters(routes, logins),

    ...giteaHistory(routes),
    findTip: async (name) => (await find(`/branches/${encodePath(name)}`, branchTip))?.commit.id ?? null,
    hasBranch: async (name) => (await find(`/branches/${encodePath(name)}`, z.object({}))) !== null,

    async listChanges(since) {
      const query: Record<string, string> = since
        ? { state: "all", since: since.toISOString() }
        : { state: "open", type: "issues" };
      return (await list("/issues", query, common.change)).map((row) => common.toChange(row)).reverse();
    },

    listRecentComments: async (since) =>
      common.toRecentComments(await list("/issues/comments", { since: since.toISOString() }, common.recentComment)),

    async findIssue(number) {
      const row = await find(`/issues/${number}`, shapes.issue);
      return row && toIssue(row);
    },

    async findOwnIssues(since) {
      const query = { state: "all", type: "issues", created_by: await bot(), since: since.toISOString() };
      const rows = await list("/issues", query, shapes.issue);
      return rows.map(toIssue).sort(common.byNumber);
    },

    async findTimeline(number) {
      const rows = await findBelowIssue(number, "timeline", (ask) =>
        readTimeline(ask, timeline, () => pagesOfNotes(routes, number)),
      );
      return rows?.flatMap(shapes.toEntries).sort(byOrder) ?? null;
    },

    async findComments(number) {
      const rows = await readComments(number);
      return rows?.sort(common.byId).map((row) => shapes.toComment(row, issueUrl(number))) ?? null;
    },

    async listOpenBlockers(number) {
      const rows = await list(`/issues/${number}/dependencies`, {}, shapes.issue).catch(async (error: unknown) => {
        const tracker = isFault(error, "forge_not_found") && (await get("", shapes.repository)).internal_tracker;
        if (tracker && !tracker.enable_issue_dependencies) return [];
        throw error;
      });
      return rows
        .filter((row) => row.state === "open")
        .map(({ number, repository: { id, full_name } }) =>
          toBlocker(url, full_name, number, String(id) === address.remoteId),
        );
    },

    async listFiles({ commentId, body }) {
      const path = `/issues/comments/${commentId}/assets`;
      const attached = commentId ? await orAbsent(get(path, listOf(shapes.attachment))) : null;
      return [...new Map([...shapes.filesIn(body), ...(attached ?? [])].map((file) => [file.id, file])).values()];
    },

    listCommentFiles: async (number) =>
      (await readComments(number))?.map(({ id, assets = [] }) => ({ commentId: String(id), files: assets })) ?? [],

    listLabels: async () => (await list("/labels", {}, shapes.label)).map(({ id, name }) => ({ id: String(id), name })),

    async download(file, maxBytes) {
      const path = `/attachments/${encodeURIComponent(file.id)}`;
      for (let tries = 0; tries < DOWNLOAD_TRIES; tries++) {
        try {
          return (await api.send({ method: "GET", path, maxBytes, mayFail: true })).body;
        } catch (error) {
          // A redirect leads to an object store, where the token must not go.
          if (isFault(error, "forge_not_found", "forge_refused", "forge_too_large", "forge_moved")) return null;
          if (!isFault(error, "forge_error")) throw error;
          // This throws if it is the forge that is failing, and not just the file.
          await get("", shapes.repository);
        }
      }
      return null;
    },

    createIssue: async (title, body) =>
      toIssue(await create("/issues", { title, body, assignees: [await bot()] }, shapes.issue)),
    createComment: async (number, body) =>
      shapes.toComment(await create(`/issues/${number}/comments`, { body }, common.comment), issueUrl(number)),
  };
}
