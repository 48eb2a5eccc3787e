import { cut } from "@forgehand/shared/text";
import { Fault } from "@forgehand/shared/fault";
import { type Backoff, type Context, sharedBackoff } from "@forgehand/queue";
import { formatOf, useFormat } from "./format.ts";
import { refusalIn } from "./refusals.ts";
import { type GitRemote, remoteEnvironment } from "./remote.ts";
import { tryGit } from "./run-git.ts";
import type { GitResult } from "./spawn-git.ts";

/** A remote whose outages start its forge's back-off. The API request that locates it has waited for that already. */
export type ForgeRemote = GitRemote & { backoff: Pick<Backoff, "failed"> };

/** Git's own report of a failed request. What the server or its hooks say starts with `remote:`. */
const REQUEST_FAILED = /^(?:fatal: unable to access '[^']*': |error: RPC failed; )(.*)$/m;
/** In versions 2 and 0 of git's protocol. */
const OTHER_FORMAT =
  /^fatal: (?:mismatched algorithms: client (\w+)|Server does not support this repository's object format)/m;
const BUSY = /(?:returned error:|HTTP) (?:408|429|5\d\d)\b/;
/** Curl's words for a proxy that wants a login or opens no tunnel. They differ between its versions. */
const PROXY_FAILED = /\bCONNECT\b|returned error: 407\b/;
const NO_ANSWER =
  /Failed to connect|Could(?: not|n't) (?:connect|resolve)|Empty reply|(?:Recv|Send) failure|transfer closed|timed out|too slow/;

export function withBackoff(context: Pick<Context, "db" | "log">, forge: string, remote: GitRemote): ForgeRemote {
  return { ...remote, backoff: sharedBackoff(context, "forge", forge) };
}

/** A new cache learns the remote's format from its first fetch, which is then made again. */
async function inRemoteFormat(cache: string, refspec: string, transfer: () => Promise<GitResult>): Promise<GitResult> {
  // Git would take an id of the other format for the name of a ref.
  if (formatOf(refspec.replace(/^\+|:.*/g, "")) === "sha256") await useFormat(cache, "sha256");
  const result = await transfer();
  const ours = OTHER_FORMAT.exec(result.stderr);
  if (result.ok || !ours) return result;
  await useFormat(cache, ours[1] === "sha256" ? "sha1" : "sha256");
  return transfer();
}

type Transfer = { command: string[]; refspec: string; signal?: AbortSignal };

/**
 * Runs a git command against the forge. An outage throws `forge_unavailable`, and what no wait would mend `git_refused`.
 * Any other failure is the caller's to read.
 */
export async function tryTransfer(
  cache: string,
  remote: ForgeRemote,
  { command, refspec, signal }: Transfer,
): Promise<GitResult> {
  const result = await inRemoteFormat(cache, refspec, () =>
    tryGit(cache, [...command, "--", remote.url, refspec], { env: remoteEnvironment(remote), signal }),
  );
  const [, why = ""] = REQUEST_FAILED.exec(result.stderr) ?? [];
  if (result.ok) return result;
  if (![BUSY, NO_ANSWER, PROXY_FAILED].some((sign) => sign.test(why))) {
    const refusal = refusalIn(result.stderr, remote.url);
    if (refusal) throw refusal;
    return result;
  }
  const message = `git ${command[0]} failed at ${remote.url} (${cut(why.trim(), 300)}).`;
  const remedy = "Forgehand keeps trying, and nothing is lost. If this lasts, check the forge and any proxy before it.";
  const retryAfterMs = await remote.backoff.failed(`${message} ${remedy}`, {});
  throw new Fault("forge_unavailable", message, { transient: true, retryAfterMs });
}
