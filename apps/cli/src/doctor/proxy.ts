import { dirname, join } from "node:path";
import { fail, ok, readDotEnv, type Verdict, warn } from "@forgehand/config";
import { explain } from "@forgehand/shared/fault";
import { hostProxyFor } from "@forgehand/system/proxy";

const PROXY_VARIABLE = /^(https?|no)_proxy$/i;
/** Nothing is sent there. */
const ANY_HOST = "forgehand.invalid";

/** Reads the variables, and gives null if there are none. The checks of the forge and the chat try the proxy. */
export function judgeProxy(configFile: string, env = process.env): Verdict | null {
  const dotEnv = Object.entries(readDotEnv(join(dirname(configFile), ".env")));
  const [unread] = dotEnv.find(([name, value]) => PROXY_VARIABLE.test(name) && value && !env[name]) ?? [];
  try {
    const [secure, plain] = ["https", "http"].map((scheme) => hostProxyFor(new URL(`${scheme}://${ANY_HOST}`), env));
    if (unread) return warn(`${unread} is in .env, where it has no effect.`, "Set it in Forgehand's environment.");
    if (secure) return ok(`Hosts that are not in NO_PROXY are reached through ${secure.url.origin}.`);
    if (!plain) return null;
    return warn(`${plain.variable} is set, but https:// addresses are reached directly.`, "Set HTTPS_PROXY too.");
  } catch (error) {
    return fail(`${explain(error)}.`, "Correct it in Forgehand's environment, or unset it.");
  }
}
