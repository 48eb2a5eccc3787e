import { existsSync } from "node:fs";
import { type Kinds, loadConfig, serverToken } from "@forgehand/config";
import { OPERATOR_TOKEN_PREFIX } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";

export type ClientOptions = { config: string; url?: string; as?: string };

/** `url` has no trailing slash. */
export type Connection = { url: string; token: string; caFile: string | null };

function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) {
    return url.origin + url.pathname.replace(/(?<!\/)\/+$/, "");
  }
  throw new Fault("bad_usage", "--url or FORGEHAND_URL is not an address that can be used.", {
    remedy: "Give one like https://forgehand.example.org, with no password in it.",
  });
}

/** Where Forgehand is. With FORGEHAND_URL and FORGEHAND_TOKEN, no configuration file is needed. */
export function findConnection(options: ClientOptions, kinds: Kinds): Connection {
  const given = options.url ?? process.env.FORGEHAND_URL;
  const url = given ? checkedUrl(given) : null;
  const token = process.env.FORGEHAND_TOKEN?.trim();

  if (!existsSync(options.config)) {
    if (url && token) return { url, token, caFile: null };
    throw new Fault("bad_config", `There is no ${options.config} to say where Forgehand is.`, {
      remedy: "Name the configuration with --config, or set both FORGEHAND_URL and FORGEHAND_TOKEN.",
    });
  }
  const config = loadConfig(options.config, process.env, kinds);
  // An operator who has set their own token must never act as the administrator instead.
  const isMeant = token && (url || token.startsWith(OPERATOR_TOKEN_PREFIX));
  return { url: url ?? config.server.publicUrl, token: isMeant ? token : serverToken(config), caFile: config.caFile };
}
