import { z } from "zod";
import { orAbsent } from "../answers.ts";
import { sameLogin } from "../forge.ts";
import { user } from "../shapes.ts";
import { listOf } from "./api.ts";
import type { Routes } from "./routes.ts";

const access = z.object({ permission: z.string() });

/**
 * Any account may list who can be assigned: the writers, and the members of an organisation's teams that only read.
 * Gitea tells the two apart only for an administrator of the repository, so for any other bot the list stands.
 */
export async function findWriters({ get, bot }: Routes, logins: string[]): Promise<string[]> {
  const self = await bot();
  const others = logins.filter((login) => login !== "" && !sameLogin(login, self));
  if (others.length === 0) return [];
  const assignable = await get("/assignees", listOf(user));
  const listed = others.filter((login) => assignable.some((each) => sameLogin(each.login, login)));

  const writers: string[] = [];
  for (const login of listed) {
    const told = await orAbsent(get(`/collaborators/${encodeURIComponent(login)}/permission`, access), "forge_refused");
    if (!told) return [...writers, ...listed.slice(listed.indexOf(login))];
    if (["write", "admin", "owner"].includes(told.permission)) writers.push(login);
  }
  return writers;
}
