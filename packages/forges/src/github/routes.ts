import { z } from "zod";
import type { Identity } from "@forgehand/git";
import { Fault, isFault } from "@forgehand/shared/fault";
import { commitId, parse } from "../answers.ts";
import type { RepositoryAddress } from "../forge.ts";
import { type Api, type Query, repoPath, routesByAddress } from "../routes.ts";
import type { Client } from "./client.ts";
import { UNCHANGED } from "./conditional.ts";
import type { Credentials, Home } from "./credentials.ts";
import type { EditorFinder, Written } from "./edits.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 1_000;

const ref = z.object({ object: z.object({ sha: commitId }) });

export type Server = {
  client: Client;
  credentials: Credentials;
  bot: () => Promise<string>;
  identityFor: (home: Home) => Promise<Identity>;
  findEditors: EditorFinder;
};
export type Routes = ReturnType<typeof repositoryRoutes>;

/** The API, with the credentials that serve one repository. */
export function githubApi({ client, credentials }: Server, home: Home) {
  const call: Api["call"] = (method, path, json) =>
    credentials.send(home, { method, url: client.urls.rest + path, json });

  /** For a list that is wrapped in an object, or whose rows have no ids. */
  async function pages<T>(path: string, query: Query, page: z.ZodType<T[]>, enough = (_row: T) => false) {
    const rows: T[] = [];
    let after: string | null = null;
    for (let number = 1; number <= MAX_PAGES; number++) {
      const paging: Query = { per_page: String(PAGE_SIZE), page: String(number), ...(after && { after }) };
      const response = await call("GET", `${path}?${new URLSearchParams({ ...query, ...paging }).toString()}`);
      const found = parse(response, page);
      rows.push(...found);
      const next = /<[^<>?]*\?([^<>]*)>; rel="next"/.exec(response.header("link") ?? "")?.[1];
      // Far into a long list, GitHub refuses a page that is asked for without its cursor.
      after = new URLSearchParams(next).get("after");
      // A 304 speaks only for its own page, which may have gained a next one.
      const hasNext = next !== undefined || (response.header(UNCHANGED) && found.length > 0);
      if (!hasNext || found.some(enough)) return rows;
    }
    throw new Fault("forge_too_large", `The list at ${path} did not end within ${MAX_PAGES} pages.`);
  }

  // A list that has the newest first repeats a row when it grows meanwhile.
  const list: Api["list"] = async (path, query, row, enough) => {
    const rows = await pages(path, query, z.array(row), enough);
    return [...new Map(rows.map((each) => [each.id, each])).values()];
  };

  return { call, pages, list };
}

export function repositoryRoutes(server: Server, address: RepositoryAddress) {
  const home = repoPath(address.fullName);
  const api = githubApi(server, home);
  // A transferred issue redirects.
  const routes = routesByAddress(api, server.client.config.url, address, "forge_moved");

  async function findTip(branch: string): Promise<string | null> {
    try {
      return (await routes.find(`/git/ref/${encodeURIComponent(`heads/${branch}`)}`, ref))?.object.sha ?? null;
    } catch (error) {
      // The repository has no commits.
      if (isFault(error, "forge_conflict")) return null;
      throw error;
    }
  }

  const pages = <T>(path: string, query: Query, page: z.ZodType<T[]>) => api.pages(home + path, query, page);
  const withEditors = <Row extends Written>(rows: Row[]) => server.findEditors(home, rows);
  return { ...server, ...routes, pages, findTip, withEditors };
}
