import { z } from "zod";
import { orAbsent } from "../answers.ts";
import { sameLogin } from "../forge.ts";
import { user } from "../shapes.ts";
import { listOf } from "./api.ts";
import type { Routes } from "./routes.ts";

const access = z.object({ permission: z.string() });
const team = access.extend({ units_map: z.record(z.string(), z.string()).nullish() });
/** What Gitea answers when asked for the teams of a repository that a person owns. */
const NO_ORGANISATION = 405;

const writes = (permission = "") => ["write", "admin", "owner"].includes(permission);

/** Whether some team can be assigned without being able to push. True as well when Gitea will not say. */
async function mayListReaders({ api, repo, get }: Routes): Promise<boolean> {
  const teams = await orAbsent(get("/teams", listOf(team)), "forge_refused");
  if (!teams) return (await api.http({ method: "GET", path: `/api/v1${repo}/teams` })).status !== NO_ORGANISATION;
  return teams.some(({ permission, units_map: units }) => !writes(units?.["repo.code"] ?? permission));
}

/**
 * Any account may list who can be assigned: the writers, and the members of an organisation's teams that only read.
 * Gitea tells the two apart only for an administrator of the repository. For any other bot the list stands if there
 * is no such team, and otherwise nobody counts.
 */
export async function findWriters(routes: Routes, logins: string[]): Promise<string[]> {
  const { get, bot } = routes;
  const self = await bot();
  const others = logins.filter((login) => login !== "" && !sameLogin(login, self));
  if (others.length === 0) return [];
  const assignable = await get("/assignees", listOf(user));
  const listed = others.filter((login) => assignable.some((each) => sameLogin(each.login, login)));

  const writers: string[] = [];
  for (const login of listed) {
    const told = await orAbsent(get(`/collaborators/${encodeURIComponent(login)}/permission`, access), "forge_refused");
    if (!told) return (await mayListReaders(routes)) ? writers : [...writers, ...listed.slice(listed.indexOf(login))];
    if (writes(told.permission)) writers.push(login);
  }
  return writers;
}
