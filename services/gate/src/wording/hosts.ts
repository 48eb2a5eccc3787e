// Hosts that runs were kept from. A run chose their names, so each stays inside a code span.
import { endpointOfUrl, entryFor } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import { MAX_ALLOWED, MAX_LISTED } from "../state/hosts.ts";
import type { Live } from "../state/item.ts";
import { bullets, code, paragraphs, sentences } from "./markdown.ts";

const CAUTION =
  "Allow only a host that you know, since a run can send it the code. To allow one for every issue, add it to the project's `network.allow`.";

const these = (hosts: string[]) => (hosts.length === 1 ? "this host, which is" : "these hosts, which are");

/** What a program prints that went past the proxy, which therefore had nothing to refuse. */
const FOUND_NO_NETWORK =
  /ECONNREFUSED|EAI_AGAIN|ENETUNREACH|connection refused|network is unreachable|failure in name resolution|could not resolve host|couldn't connect to server/i;

const PAST_THE_PROXY =
  "The run could not make a connection. In the sandbox, a service on the VM needs its port in the project's `network.allow`, as in `127.0.0.1:5432`, and a tool that ignores `HTTPS_PROXY` needs `network: open`.";

/** What tools print when a proxy or a CA is in their way, and what mends it. */
const OBSTACLES: [sign: RegExp, advice: string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF|unable to get local issuer|self.signed certificate|certificate verif(?:y|ication) failed|signed by unknown authority|UnknownIssuer/i,
    "The run did not trust a server's certificate. If a private CA signed it, set `caFile` to that CA's certificate.",
  ],
  [
    /502 Bad Gateway|tunnel failed, response 502|502 from proxy|Forgehand could not reach/i,
    "A host could not be reached. If a company's proxy is on the way, check Forgehand's own `HTTPS_PROXY` and `NO_PROXY`, and that the proxy allows the host.",
  ],
  [
    /Proxy Authentication Required|tunnel failed, response 407|407 from proxy/i,
    "The proxy wants a login, which a run that is not sealed gets only from `HTTPS_PROXY` in the project's `env`.",
  ],
];

/** For an ask about a failure, which printed `output`. Empty if nothing points to the network. */
export function refusalsBehind(output: string, hosts: string[] = []): string {
  const [, advice = ""] = OBSTACLES.find(([sign]) => sign.test(output)) ?? [];
  if (hosts.length === 0) return advice || (FOUND_NO_NETWORK.test(output) ? PAST_THE_PROXY : "");
  return paragraphs(
    `That may be because the run tried to reach ${these(hosts)} not allowed:`,
    bullets(hosts.map(code)),
    CAUTION,
    advice,
  );
}

export const hostsRefused = (item: Live, hosts: string[]) =>
  paragraphs(
    `A run tried to reach ${these(hosts)} not allowed:`,
    bullets(hosts.map(code)),
    sentences(
      `If the work needs ${hosts.length === 1 ? "it" : "one"}, reply ${code(`allow host ${hosts.length === 1 ? hosts.join() : "<name>"}`)}. Otherwise there is nothing to do.`,
      CAUTION,
      item.hosts.refused.length >= MAX_LISTED && `That makes ${MAX_LISTED}, so I will name more only when a run fails.`,
    ),
  );

export const hostAllowed = ({ activity }: Live, host: string, howToGoOn: string) =>
  sentences(
    `This issue's runs may now reach ${code(host)}.`,
    activity.kind === "running" && "That starts with the next run. If this one fails for want of it, I will try again.",
    howToGoOn && `I am still waiting. ${howToGoOn}`,
  );

export function notAHost(typed: string): string {
  const endpoint = endpointOfUrl(typed);
  return sentences(
    `${code(cut(typed, 100))} is not a host, so I have allowed nothing.`,
    endpoint
      ? `For all of that server, reply ${code(`allow host ${entryFor(endpoint)}`)}.`
      : "Give one name, as in `allow host api.example.org`, `allow host *.example.org` or `allow host db.example.org:5432`.",
  );
}

export const tooManyAllowed = () =>
  `This issue has ${MAX_ALLOWED} allowed hosts, which is the most that I keep. Add more to the project's \`network.allow\`.`;
