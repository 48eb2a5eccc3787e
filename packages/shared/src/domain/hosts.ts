// Hosts are stored and passed around as text, in the form that `normalizeHost` gives.

/** Where a connection is to go. `host` is a name in lower case, an IPv4 address, or an IPv6 address in brackets. */
export type Endpoint = { host: string; port: number };

/** An entry of an allow-list. `host` may start with `*.`, and no port stands for 80 and 443. */
export type HostPattern = { host: string; port: number | null };

const WEB_PORTS = [80, 443];
const OWN_HOSTS = ["127.0.0.1", "localhost", "[::1]"];
const MAX_NAME_LENGTH = 253;
/** Turning a name into ASCII takes quadratic time, so longer text is refused unread. */
const MAX_ENTRY_LENGTH = 1_024;
/** The same for a URL's host, with room for a password. */
const WEB_URL = /^https?:\/\/[^\s/\\?#][^/\\?#]{0,4095}(?:[/\\?#]|$)/i;
const LABEL = /^(?!-)[a-z0-9_-]{1,63}(?<!-)$/;
const HOST_AND_PORT = /^(\*\.)?(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_.-]+)(?::(\d{1,5}))?$/iu;

/** Null unless the text is a name, `*.` and a name, or an address, with or without a port. */
export function parseHost(text: string): HostPattern | null {
  if (text.length > MAX_ENTRY_LENGTH) return null;
  const isBareIPv6 = !text.startsWith("[") && text.split(":").length > 2;
  const [, wildcard = "", written, digits] = HOST_AND_PORT.exec(isBareIPv6 ? `[${text}]` : text) ?? [];
  if (!written || !URL.canParse(`http://${written}`)) return null;
  const host = new URL(`http://${written}`).hostname.replace(/\.$/, "");
  const port = digits === undefined ? null : Number(digits);
  if (port !== null && (port < 1 || port > 65_535)) return null;
  // A URL reads "10.1" and "5432" as addresses, but they are more likely mistakes.
  if (isAddress(host)) return wildcard || (!host.startsWith("[") && host !== written) ? null : { host, port };
  const labels = host.split(".");
  if (host.length > MAX_NAME_LENGTH || !labels.every((label) => LABEL.test(label))) return null;
  return { host: wildcard + host, port };
}

export function formatHost({ host, port }: HostPattern): string {
  return port === null ? host : `${host}:${port}`;
}

/** The one way to write an entry, or null if the text is none. */
export function normalizeHost(text: string): string | null {
  const pattern = parseHost(text);
  return pattern && formatHost(pattern);
}

/** The entry to suggest for an endpoint. The VM's own hosts always need their port. */
export function entryFor({ host, port }: Endpoint): string {
  return formatHost({ host, port: WEB_PORTS.includes(port) && !isOwnHost(host) ? null : port });
}

/** Null unless the text is an http or https URL of a host that an entry could name. */
export function endpointOfUrl(text: string): Endpoint | null {
  if (!WEB_URL.test(text) || !URL.canParse(text)) return null;
  const { hostname, port, protocol } = new URL(text);
  const pattern = parseHost(`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`);
  return pattern?.port && !pattern.host.startsWith("*") ? { host: pattern.host, port: pattern.port } : null;
}

/** `*.example.org` covers names at any depth below `example.org`, but not that name itself. */
export function matchesHost(pattern: HostPattern, { host, port }: Endpoint): boolean {
  if (pattern.port === null ? !WEB_PORTS.includes(port) : pattern.port !== port) return false;
  return pattern.host.startsWith("*.") ? host.endsWith(pattern.host.slice(1)) : pattern.host === host;
}

export function isAddress(host: string): boolean {
  return host.startsWith("[") || /^[\d.]+$/.test(host);
}

/** These stand for the VM itself, and never for the machine on which the gateway runs. */
export function isOwnHost(host: string): boolean {
  return OWN_HOSTS.includes(host);
}

/** The VM's own ports among these entries, each once. */
export function vmPorts(entries: readonly string[]): number[] {
  const ports = entries.map(parseHost).flatMap((each) => (each?.port && isOwnHost(each.host) ? each.port : []));
  return [...new Set(ports)];
}
