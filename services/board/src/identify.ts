import { createHash, timingSafeEqual } from "node:crypto";
import { type Config, serverToken } from "@forgehand/config";
import { findToken, isTokenActive } from "@forgehand/db";
import type { Context } from "@forgehand/queue";
import type { Credential, Principal } from "./principal.ts";
import { findSession, type Holder, isInForce } from "./sessions.ts";

const tokens = new WeakMap<Config, string>();

/** A generated token is in a file, which is read once for each configuration. */
export function administratorToken(config: Config): string {
  const token = tokens.get(config) ?? serverToken(config);
  tokens.set(config, token);
  return token;
}

function sameSecret(given: string, expected: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** Whose token this is, as a session made with it would record. */
export async function holderOfToken({ config, db }: Context, secret: string): Promise<Holder | null> {
  if (sameSecret(secret, administratorToken(config))) return { operator: null };
  const token = await findToken(db, config, secret);
  return token && { operator: token.operator, tokenId: token.id };
}

/** Null once the credential has ended, or its operator has left the configuration. */
export async function identify(context: Context, credential: Credential): Promise<Principal | null> {
  const holder =
    credential.kind === "token"
      ? await holderOfToken(context, credential.secret)
      : await findSession(context.db, credential.id);
  if (!holder || !isInForce(context.config, holder)) return null;
  const madeWith = credential.kind === "session" && holder.tokenId;
  if (madeWith && !(await isTokenActive(context.db, context.config, madeWith))) return null;
  return holder.operator === null ? { kind: "administrator" } : { kind: "operator", name: holder.operator };
}
