// Operators' own tokens for the API. Only a digest is stored, so neither the table nor a backup opens anything.
import { createHash, randomBytes } from "node:crypto";
import type { Config } from "@forgehand/config";
import { OPERATOR_TOKEN_PREFIX } from "@forgehand/shared/domain";
import type { Tx } from "./connect.ts";
import type { OperatorToken } from "./generated/client.ts";
import { storable } from "./json.ts";

type Operators = Pick<Config, "operators">;

/** A token has 256 random bits, so a slow or salted hash would add nothing. */
const digestOf = (token: string) => createHash("sha256").update(token).digest("hex");

const loginsOf = ({ operators }: Operators, name: string) =>
  [...(operators.get(name)?.accounts.values() ?? [])].map((login) => login.toLowerCase());

/** A name may pass to another person, who must not be spoken for by the tokens of the one who left. */
function hasOperator(config: Operators, { operator, logins }: OperatorToken): boolean {
  if (!config.operators.has(operator)) return false;
  return logins.length === 0 || loginsOf(config, operator).some((login) => logins.includes(login));
}

function stateOf(config: Operators, row: OperatorToken): "active" | "revoked" | "orphaned" {
  if (row.revokedAt) return "revoked";
  return hasOperator(config, row) ? "active" : "orphaned";
}

function viewOf(config: Operators, row: OperatorToken) {
  const { id, operator, name, createdAt, revokedAt } = row;
  const times = { createdAt: createdAt.toISOString(), revokedAt: revokedAt?.toISOString() ?? null };
  return { id, operator, name, state: stateOf(config, row), ...times };
}

export async function createToken(tx: Tx, config: Operators, operator: string, name?: string) {
  const id = randomBytes(6).toString("hex");
  const token = OPERATOR_TOKEN_PREFIX + randomBytes(32).toString("hex");
  const logins = loginsOf(config, operator);
  await tx.operatorToken.create({ data: { id, digest: digestOf(token), operator, logins, name } });
  return { id, operator, token };
}

/** Oldest first. */
export async function listTokens(tx: Tx, config: Operators) {
  const rows = await tx.operatorToken.findMany({ orderBy: [{ createdAt: "asc" }, { id: "asc" }] });
  return rows.map((row) => viewOf(config, row));
}

/** Null if there never was such a token. */
export async function revokeToken(tx: Tx, config: Operators, given: string) {
  const id = storable(given);
  await tx.operatorToken.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: new Date() } });
  const row = await tx.operatorToken.findUnique({ where: { id } });
  return row && viewOf(config, row);
}

/** Whose token this is. Null unless it is in force. */
export async function findToken(tx: Tx, config: Operators, token: string) {
  if (!token.startsWith(OPERATOR_TOKEN_PREFIX)) return null;
  const row = await tx.operatorToken.findUnique({ where: { digest: digestOf(token) } });
  return row && stateOf(config, row) === "active" ? { id: row.id, operator: row.operator } : null;
}

export async function isTokenActive(tx: Tx, config: Operators, id: string): Promise<boolean> {
  const row = await tx.operatorToken.findUnique({ where: { id } });
  return row !== null && stateOf(config, row) === "active";
}
