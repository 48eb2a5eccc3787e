import { usesGateway } from "@forgehand/shared/domain";
import { CA_VARIABLES } from "./certificates.ts";
import type { Variables } from "./managers.ts";

/** The sandbox's own loopback, where the run's servers and the VM's bridged ports are. */
const OWN_HOSTS = ["127.0.0.1", "localhost", "::1", "0.0.0.0"];

export const PROXY_VARIABLES = "https?_proxy|no_proxy";

/** Whatever fails, a certificate included, npm tries again after 10 s and 60 s, in silence. This makes it 1 s and 5 s. */
export const QUICK_RETRIES = { npm_config_fetch_retry_mintimeout: "1000", npm_config_fetch_retry_factor: "5" };

const namesProxy = (name: string) => /^(https?|all)_proxy$/i.test(name);

function inBothCases(variables: Variables): Variables {
  const lower = Object.entries(variables).map(([name, value]) => [name.toLowerCase(), value] as const);
  return { ...variables, ...Object.fromEntries(lower) };
}

export function caVariables(bundle: string): Variables {
  return Object.fromEntries(CA_VARIABLES.map((name) => [name, bundle]));
}

/** These replace those in `chosen`, since no other proxy can be reached. Its options for Node and Java are kept. */
export function proxyVariables(port: string, preload: string, chosen: Variables): Variables {
  const url = `http://127.0.0.1:${port}`;
  const common = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: OWN_HOSTS.join(",") };
  const java = [
    ...["http", "https"].flatMap((scheme) => [`-D${scheme}.proxyHost=127.0.0.1`, `-D${scheme}.proxyPort=${port}`]),
    // Maven 3.9 and Maven 4 ignore Java's proxy without these.
    "-Daether.connector.http.useSystemProperties=true",
    "-Daether.transport.apache.useSystemProperties=true",
  ];
  return {
    ...inBothCases(common),
    // A proxy in the repository's .npmrc would win over the common variables.
    npm_config_proxy: url,
    npm_config_https_proxy: url,
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    NODE_USE_ENV_PROXY: "1",
    NODE_OPTIONS: [`--require "${preload.replace(/["\\]/g, "\\$&")}"`, chosen.NODE_OPTIONS ?? []].flat().join(" "),
    JAVA_TOOL_OPTIONS: [chosen.JAVA_TOOL_OPTIONS ?? [], java].flat().join(" "),
  };
}

/** The VM's own proxy variables, by their upper-case names. No run gets the proxy's login. */
export function proxyVariablesIn(found: Variables): Variables {
  const read = (name: string) => found[name.toLowerCase()] || found[name] || "";
  const withoutLogin = (url: string) => (url.includes("://") ? url : `http://${url}`).replace(/(?<=^\w+:\/\/).*@/s, "");
  const proxies = ["HTTP_PROXY", "HTTPS_PROXY"].filter(read).map((name) => [name, withoutLogin(read(name))] as const);
  return proxies.length > 0 ? { ...Object.fromEntries(proxies), NO_PROXY: read("NO_PROXY") } : {};
}

/** A run that shares the VM's network uses the VM's proxy, unless its project or its agent has chosen. */
export function openProxyVariables(ofVm: Variables, chosen: Variables): Variables {
  if (Object.keys(ofVm).length === 0 || Object.keys(chosen).some(namesProxy)) return noProxyForGateway(chosen);
  const listed = [ofVm.NO_PROXY || [], chosen.NO_PROXY || [], chosen.no_proxy || []].flat();
  if (listed.includes("*")) return {};
  return inBothCases({ ...ofVm, NO_PROXY: [...new Set([...listed, ...OWN_HOSTS])].join(",") });
}

/** The proxy that a run has chosen could not reach the bridge to the model. */
function noProxyForGateway(chosen: Variables): Variables {
  const hasProxy = Object.entries(chosen).some(([name, value]) => value && namesProxy(name));
  const listed = [...new Set([chosen.NO_PROXY || [], chosen.no_proxy || []].flat())];
  // A star counts only when it stands alone.
  if (!hasProxy || !usesGateway(chosen) || listed.includes("*")) return {};
  const direct = [...listed, "127.0.0.1"].join(",");
  return { NO_PROXY: direct, no_proxy: direct };
}
