import { Fault } from "@forgehand/shared/fault";

type Refusal = { sign: RegExp; what: string; remedy: string };

const CHECK_PROXY = "Check that the forge serves git over HTTP, and that any proxy before it lets git through.";

/** The first that fits is taken. */
const REFUSALS: Refusal[] = [
  {
    sign: /could not read Username|Authentication failed|(?:error:|HTTP) 401\b/,
    what: "the bot's token was not accepted",
    remedy: "Give the bot a valid token that may read and write repositories.",
  },
  {
    sign: /(?:error:|HTTP) 403\b/,
    what: "access was denied (HTTP 403)",
    remedy: "Give the bot and its token write access to the repository's code, and check that git over HTTP is on.",
  },
  {
    sign: /^fatal: repository '[^']*' not found|(?:error:|HTTP) 404\b/,
    what: "no repository was found there",
    remedy: "Check that it exists, and that the bot may read its code.",
  },
  {
    sign: /(?:error:|HTTP) 3\d\d\b/,
    what: "the answer was a redirect, which is not followed with the bot's token",
    remedy: "Set the forge's url to its final address, and exempt git from any login page before it.",
  },
  {
    sign: /(?:error:|HTTP) 413\b/,
    what: "the request was too large (HTTP 413)",
    remedy: "Raise the limit on a request's size in the forge, or in the proxy before it.",
  },
  { sign: /(?:error:|HTTP) 4\d\d\b/, what: "the request was refused", remedy: CHECK_PROXY },
  {
    sign: /^fatal: unable to access '[^']*': .*(?:certificate|CA cert)/,
    what: "the server's certificate is not trusted",
    remedy: "Renew the certificate, or set the forge's caFile to its authority's.",
  },
  { sign: /is this a git repository\?/, what: "what answered is not a git server", remedy: CHECK_PROXY },
];

/** The fault for a transfer that will fail in the same way until a person acts. Null for any other. */
export function refusalIn(stderr: string, url: string): Fault | null {
  // What the server or its hooks say starts with `remote:`, and could be anything.
  const lines = stderr.split("\n").filter((line) => /^(?:fatal|error): /.test(line));
  const refusal = REFUSALS.find(({ sign }) => lines.some((line) => sign.test(line)));
  if (!refusal) return null;
  return new Fault("git_refused", `Git cannot use ${url}: ${refusal.what}.`, {
    remedy: refusal.remedy,
    cause: new Error(stderr.trim().slice(-500)),
  });
}
