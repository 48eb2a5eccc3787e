import { cut } from "@forgehand/shared/text";
import { z } from "zod";
import type { Pull } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { commitId, parse } from "../answers.ts";
import type { PullApi, PullDetails } from "../forge.ts";
import * as shapes from "../shapes.ts";
import { isRefusal, NEEDS } from "./client.ts";
import type { Routes } from "./routes.ts";
import { fitTitle, graphQlError } from "./shapes.ts";

/** Only GraphQL can end a draft. */
const MARK_READY =
  "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";

const pull = shapes.pull.extend({
  merged_at: z.string().nullable(),
  head: z.object({ ref: z.string(), sha: commitId, repo: z.object({ id: z.number() }).nullable() }),
});

const details = pull.extend({
  node_id: z.string(),
  draft: z.boolean().optional(),
  mergeable: z.boolean().nullable(),
  base: shapes.pullBase,
  requested_reviewers: z.array(shapes.user).nullish(),
});

const closed = pull.extend({
  ...shapes.closedPull,
  merged_at: pull.shape.merged_at,
  base: z.object({ sha: commitId }),
});

const mutated = z.union([
  z.object({ errors: z.array(graphQlError).min(1) }).transform(({ errors }) => errors[0]),
  z.object({ data: z.object({}) }).transform(() => null),
]);

const refusedAs = (error: unknown, reason: RegExp): error is Fault =>
  isRefusal(error, 422) && error.reasons.some((said) => reason.test(said));

export function githubPulls(routes: Routes): PullApi {
  const { client, credentials, repo, remoteId, web, get, find, list, create } = routes;

  const toPull = (row: z.infer<typeof pull>): Pull => ({
    number: row.number,
    url: `${web}/pull/${row.number}`,
    state: row.merged_at ? "merged" : row.state,
  });

  async function findPull(number: number): Promise<PullDetails | null> {
    const row = await find(`/pulls/${number}`, details);
    if (!row) return null;
    // `base.sha` stays where the base was at the last push to the pull request.
    const base = row.state === "open" ? await routes.findTip(row.base.ref) : null;
    return {
      ...toPull(row),
      ...shapes.toSource(row.head.ref, String(row.head.repo?.id) !== remoteId, row.base),
      head: row.head.sha,
      base: base ?? row.base.sha,
      baseBranch: row.base.ref,
      // Null while GitHub is still checking.
      mergeable: row.mergeable === true,
      requestedReviewers: row.requested_reviewers?.map(({ login }) => login) ?? [],
    };
  }

  const createPull: PullApi["createPull"] = async (wanted) => {
    const { branch, base, title, body, draft } = wanted;
    try {
      return toPull(await create("/pulls", { head: branch, base, title: fitTitle(title), body, draft }, pull));
    } catch (error) {
      // Every refusal is a 422, and most have no code of their own.
      if (draft && refusedAs(error, /draft pull requests are not/i)) return createPull({ ...wanted, draft: false });
      if (refusedAs(error, /already exists/i)) throw new Fault("forge_conflict", error.message, { transient: true });
      if (refusedAs(error, /^(base|head) invalid$/))
        throw new Fault("forge_not_found", error.message, { transient: true });
      throw error;
    }
  };

  return {
    findPull,
    findPullTips: findPull,
    createPull,

    // `?head=` goes by the owner's name, which a transfer changes. So: newest first.
    async findPulls(branch, since) {
      const query = { state: "all", sort: "created", direction: "desc" };
      return (await list("/pulls", query, pull, (row) => row.created_at < since))
        .filter(
          ({ head, created_at }) => created_at >= since && head.ref === branch && String(head.repo?.id) === remoteId,
        )
        .sort(shapes.byNumber)
        .map(toPull);
    },

    async listMergedPulls(count) {
      const query = { state: "closed", sort: "updated", direction: "desc" };
      const rows = await list("/pulls", query, closed, shapes.afterRows(count));
      return shapes.toMergedPulls(rows.slice(0, count), toPull, (row) => row.base.sha);
    },

    async endDraft(number) {
      const { draft, node_id: id } = await get(`/pulls/${number}`, details);
      if (!draft) return;
      const json = { query: MARK_READY, variables: { id } };
      const error = parse(await credentials.send(repo, { method: "POST", url: client.urls.graphQl, json }), mutated);
      if (!error) return;
      const message = `GitHub did not mark #${number} ready: ${cut(error.message, 300)}`;
      // An error of no type is GitHub's own failure.
      throw error.type
        ? new Fault("forge_refused", message, { remedy: NEEDS })
        : new Fault("forge_uncertain", message, { transient: true });
    },
  };
}
