import { createToken, listTokens, revokeToken } from "@forgehand/db";
import { Fault } from "@forgehand/shared/fault";
import { type CommonOptions, loadConfig } from "../config.ts";
import { withStore } from "../database.ts";
import { asJson, minute, table } from "../output/text.ts";

export async function create(operator: string, options: CommonOptions & { name?: string }): Promise<void> {
  const config = loadConfig(options.config, process.env);
  if (!config.operators.has(operator)) {
    throw new Fault("bad_usage", `There is no operator "${operator}".`, {
      remedy: `The operators are: ${[...config.operators.keys()].join(", ")}.`,
    });
  }
  const created = await withStore(config, (db) => createToken(db, config, operator, options.name));
  if (options.json) return console.log(asJson(created));
  // The token stands alone on standard output, so that a shell can capture it.
  console.log(created.token);
  console.error(`This token acts as ${operator}, and is not shown again. Use it as FORGEHAND_TOKEN, or on the board.`);
  console.error(`To end it: forgehand token revoke ${created.id}`);
}

export async function list(options: CommonOptions & { all?: boolean }): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const all = await withStore(config, (db) => listTokens(db, config));
  const tokens = all.filter(({ state }) => options.all || state !== "revoked");
  if (options.json) return console.log(asJson({ tokens }));
  if (tokens.length === 0) return console.log("There are no tokens. `forgehand token create OPERATOR` makes one.");
  const rows = tokens.map((each) => [each.id, each.operator, each.name ?? "-", minute(each.createdAt), each.state]);
  console.log(table([["ID", "OPERATOR", "NAME", "CREATED", "STATE"], ...rows]));
}

export async function revoke(id: string, options: CommonOptions): Promise<void> {
  const config = loadConfig(options.config, process.env);
  const revoked = await withStore(config, (db) => revokeToken(db, config, id));
  // The argument is not repeated, since it may be the token itself.
  if (!revoked)
    throw new Fault("not_found", "No token has that id.", { remedy: "`forgehand token list` has the ids." });
  const done = `The token ${revoked.id} of ${revoked.operator} is revoked, and so is every login made with it.`;
  console.log(options.json ? asJson(revoked) : done);
}
