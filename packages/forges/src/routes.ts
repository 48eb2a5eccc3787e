// Requests about one repository, on a forge whose REST API is laid out as GitHub's.
import type { z } from "zod";
import { Fault, type FaultCode } from "@forgehand/shared/fault";
import { orAbsent, parse } from "./answers.ts";
import type { ForgeRepository, RepositoryAddress } from "./forge.ts";
import type { Request, Response } from "./http.ts";
import * as shapes from "./shapes.ts";

export type Query = Record<string, string>;

/** Paths start at the API's root. A status from 300 up throws. */
export type Api = {
  call(method: Request["method"], path: string, json?: object): Promise<Response>;
  /** Every row of a paged list, once. `enough` ends it early, after the page that holds such a row. */
  list<T extends { id: number | string }>(
    path: string,
    query: Query,
    row: z.ZodType<T>,
    enough?: (row: T) => boolean,
  ): Promise<T[]>;
};

export const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");
export const repoPath = (fullName: string) => `/repos/${encodePath(fullName)}`;

export function expectSameRepository({ remoteId, fullName }: RepositoryAddress, foundId: number): void {
  if (String(foundId) === remoteId) return;
  throw new Fault("forge_moved", `${fullName} is now the name of another repository.`, { transient: true });
}

/** Paths start at `repo`, which is the repository's own. */
export function routesByName(api: Api, fullName: string) {
  const repo = repoPath(fullName);
  const list: Api["list"] = (path, ...rest) => api.list(repo + path, ...rest);
  const get = async <T>(path: string, schema: z.ZodType<T>) => parse(await api.call("GET", repo + path), schema);
  const create = async <T>(path: string, json: object, schema: z.ZodType<T>) =>
    parse(await api.call("POST", repo + path, json), schema);

  async function write(method: Request["method"], path: string, json?: object): Promise<void> {
    await api.call(method, repo + path, json);
  }

  async function remove(path: string): Promise<void> {
    await orAbsent(write("DELETE", path));
  }

  return { repo, list, get, create, write, remove };
}
export type NamedRoutes = ReturnType<typeof routesByName>;

/** Links are built from the configured `url`, since the forge's own idea of its address may be wrong or private. */
export function routesByAddress(api: Api, url: string, address: RepositoryAddress, ...alsoAbsent: FaultCode[]) {
  const routes = routesByName(api, address.fullName);

  /** Throws unless the name still belongs to this repository, and its issues can be read. */
  async function confirm(): Promise<void> {
    const found = await routes.get("", shapes.repository);
    expectSameRepository(address, found.id);
    if (found.has_issues) return;
    throw new Fault("forge_refused", `Issues are switched off for ${address.fullName}.`, {
      remedy: "Switch them on in the repository's settings.",
    });
  }

  /** All in a lost or renamed repository seems to be gone, and that must not be read as absence. */
  async function findBy<T>(lookUp: () => Promise<T>): Promise<T | null> {
    const found = await orAbsent(lookUp(), ...alsoAbsent);
    if (found !== null) return found;
    await confirm();
    return orAbsent(lookUp(), ...alsoAbsent);
  }

  const find = <T>(path: string, schema: z.ZodType<T>) => findBy(() => routes.get(path, schema));
  return {
    ...routes,
    remoteId: address.remoteId,
    web: `${url}/${encodePath(address.fullName)}`,
    confirm,
    find,
    findBy,
  };
}

export const commonWrites = ({ write, remove }: NamedRoutes) =>
  ({
    editComment: (id, body) => write("PATCH", `/issues/comments/${id}`, { body }),
    deleteComment: (id) => remove(`/issues/comments/${id}`),
    react: (id, content) => write("POST", `/issues/comments/${id}/reactions`, { content }),
    closeIssue: (number) => write("PATCH", `/issues/${number}`, { state: "closed" }),
    closePull: (number) => write("PATCH", `/pulls/${number}`, { state: "closed" }),
    requestReview: (number, login) => write("POST", `/pulls/${number}/requested_reviewers`, { reviewers: [login] }),
    requestTeamReview: (number, team) =>
      write("POST", `/pulls/${number}/requested_reviewers`, { team_reviewers: [team] }),
  }) satisfies Partial<ForgeRepository>;

export function toBlocker(url: string, fullName: string, number: number, sameRepository: boolean) {
  const ref = `${sameRepository ? "" : fullName}#${number}`;
  return { number, sameRepository, ref, url: `${url}/${encodePath(fullName)}/issues/${number}` };
}
