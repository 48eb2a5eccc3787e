// Which proxy a request goes through. The variables are read as curl reads them, since people test theirs with curl.
import { BlockList, isIP } from "node:net";
import { withoutBrackets } from "@forgehand/shared/addresses";
import { PROXY_FAILED } from "@forgehand/shared/fault";

/** `variable` is the one that names it. `port` is set even where the URL leaves it out. */
export type HostProxy = { url: URL; port: number; variable: string };

/** The request was not sent. Runs and issues may show the message, so it never has the proxy's address or login. */
export class ProxyFailure extends Error {
  readonly code = PROXY_FAILED;
}

const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/;

const portOf = (url: URL) => Number(url.port || (url.protocol === "https:" ? 443 : 80));

function readVariable(name: string, env: NodeJS.ProcessEnv) {
  const variable = env[name.toLowerCase()]?.trim() ? name.toLowerCase() : name;
  return { variable, value: env[variable]?.trim() ?? "" };
}

/** Null for a direct connection. A proxy could not reach this machine's loopback. */
export function hostProxyFor(target: URL, env = process.env): HostProxy | null {
  if (!/^https?:$/.test(target.protocol)) return null;
  const { variable, value } = readVariable(target.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", env);
  const host = withoutBrackets(target.hostname).replace(/\.$/, "");
  if (!value || LOOPBACK.test(host)) return null;
  const exceptions = readVariable("NO_PROXY", env).value.toLowerCase().split(/[,\s]/);
  if (exceptions.some((entry) => covers(entry, host, portOf(target)))) return null;

  const text = value.includes("://") ? value : `http://${value}`;
  const url = URL.canParse(text) ? new URL(text) : null;
  // A slash or a hash in a password ends the host early, and the login would be taken for the address.
  if (url && /^https?:$/.test(url.protocol) && !(url.pathname + url.search + url.hash).includes("@"))
    return { url, port: portOf(url), variable };
  throw new ProxyFailure(
    `${variable} is not an HTTP proxy's address: write it as http://user:password@host:port, with the login percent-encoded`,
  );
}

function covers(entry: string, host: string, port: number): boolean {
  if (entry === "*") return true;
  const [, named = entry, onlyPort] = /^(\[[^\]]*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && Number(onlyPort) !== port) return false;
  if (isIP(host)) return isInRange(host, named);
  const domain = named.replace(/^\*?\./, "").replace(/\.$/, "");
  return domain !== "" && (host === domain || host.endsWith(`.${domain}`));
}

function isInRange(address: string, range: string): boolean {
  const [family, allBits] = isIP(address) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const [, start = "", bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(withoutBrackets(start)) !== isIP(address) || Number(bits) > allBits) return false;
  const list = new BlockList();
  list.addSubnet(withoutBrackets(start), Number(bits), family);
  return list.check(address, family);
}
