import { z } from "zod";
import { parse } from "../answers.ts";
import { listOf } from "./api.ts";
import type { Routes } from "./routes.ts";

/**
 * How a status links to an Actions job: by the run's number in the repository, and the job's place in the run. From
 * Gitea 1.26 the two numbers are ids.
 */
export type JobLink = { path: string; run: number; place: number };

const MAX_PAGES = 20;

const linked = listOf(z.object({ id: z.number(), html_url: z.string() }));
const runs = z.object({ workflow_runs: linked }).transform((page) => page.workflow_runs);
const jobs = z.object({ jobs: linked }).transform((page) => page.jobs);

export const askActions = async <T>({ api, repo }: Routes, path: string, schema: z.ZodType<T>) =>
  parse(await api.send({ method: "GET", path: `/api/v1${repo}/actions${path}`, mayFail: true }), schema);

/** Matching the link works for both of its forms. Before Gitea 1.26, the API lists runs only for the repository's owners. */
export async function findJobId(routes: Routes, commit: string, link: JobLink): Promise<number | undefined> {
  async function findLinked(path: string, schema: z.ZodType<z.infer<typeof linked>>, end: string) {
    for (let page = 1; page <= MAX_PAGES; page++) {
      const rows = await askActions(routes, `${path}limit=50&page=${page}`, schema);
      const found = rows.find((row) => row.html_url.endsWith(end));
      if (found || rows.length === 0) return found;
    }
    return undefined;
  }

  const run = await findLinked(`/runs?head_sha=${commit}&`, runs, `/actions/runs/${link.run}`);
  return run && (await findLinked(`/runs/${run.id}/jobs?`, jobs, link.path))?.id;
}
