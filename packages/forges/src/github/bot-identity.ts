import type { Identity } from "@forgehand/git";
import { parse, rowId } from "../answers.ts";
import { user } from "../shapes.ts";
import type { Client } from "./client.ts";
import type { Credentials, Home } from "./credentials.ts";

const account = user.extend({ id: rowId });

/** GitHub's no-reply address, which an App has too. An App can ask for it only with a repository's token. */
export function identityReader(client: Client, credentials: Credentials, bot: () => Promise<string>) {
  let known: Identity | undefined;
  return async (home: Home): Promise<Identity> => {
    if (known) return known;
    const url = `${client.urls.rest}/users/${encodeURIComponent(await bot())}`;
    const { id, login } = parse(await credentials.send(home, { method: "GET", url }), account);
    return (known = { name: login, email: `${id}+${login}@users.noreply.${new URL(client.config.url).hostname}` });
  };
}
