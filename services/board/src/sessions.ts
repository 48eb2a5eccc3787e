import { createHmac, randomBytes } from "node:crypto";
import { type Config, operatorByLogin } from "@forgehand/config";
import type { Tx } from "@forgehand/db";

export const LOGIN_SECONDS = 30 * 24 * 3600;

/** Whose a session is. The administrator's has no `operator`. A sign-in with a forge has the account that it proved. */
export type Holder = {
  operator: string | null;
  forge?: string | null;
  forgeUrl?: string | null;
  login?: string | null;
  tokenId?: string | null;
};

/** The token is part of the id, so changing the token ends every login. */
export const sessionId = (token: string, secret: string) =>
  createHmac("sha256", token).update(secret).digest("base64url");

/** Gives the secret for the cookie. */
export async function startSession(tx: Tx, token: string, holder: Holder): Promise<string> {
  const secret = randomBytes(32).toString("base64url");
  await tx.session.deleteMany({ where: { expiresAt: { lte: new Date() } } });
  await tx.session.create({
    data: { ...holder, id: sessionId(token, secret), expiresAt: new Date(Date.now() + LOGIN_SECONDS * 1000) },
  });
  return secret;
}

export async function endSession(tx: Tx, id: string | null): Promise<void> {
  if (id) await tx.session.deleteMany({ where: { id } });
}

/** Prisma makes one query of the lookups that start together, as those of the live clients do. */
export async function findSession(tx: Tx, id: string): Promise<Holder | null> {
  const session = await tx.session.findUnique({ where: { id } });
  return session && session.expiresAt > new Date() ? session : null;
}

/** Whether the configuration still has the operator, and still gives them the account that signed in. */
export function isInForce(config: Config, { operator, forge, forgeUrl, login }: Holder): boolean {
  if (operator === null) return true;
  if (!forge || !login) return config.operators.has(operator);
  const { url, oauth } = config.forges.get(forge) ?? {};
  return Boolean(oauth) && url === forgeUrl && operatorByLogin(config, forge, login)?.name === operator;
}

/** For each new configuration, so that adding an operator again does not bring their old sessions back. */
export async function endLapsedSessions(tx: Tx, config: Config): Promise<void> {
  const holders = await tx.session.groupBy({ by: ["operator", "forge", "forgeUrl", "login"] });
  for (const holder of holders) if (!isInForce(config, holder)) await tx.session.deleteMany({ where: holder });
}
