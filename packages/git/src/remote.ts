import { hostProxyFor } from "@forgehand/system/proxy";
import { caBundle } from "./ca-bundle.ts";

export type GitRemote = { url: string; authorization: string; caFile: string | null };

/** A repository that anybody may read. */
export type OpenRemote = Omit<GitRemote, "authorization"> & { authorization: null };

/** The token goes by environment, so that it is in no argument list and no file. */
export function remoteEnvironment(remote: GitRemote | OpenRemote): Record<string, string> {
  const settings = Object.entries({
    ...(remote.authorization !== null && {
      [`http.${remote.url}.extraHeader`]: `Authorization: ${remote.authorization}`,
      "http.followRedirects": "false",
    }),
    // Give up on a transfer that has stood still for a minute.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
    "gc.autoDetach": "false",
    ...proxySettings(remote),
  });
  const env: Record<string, string> = { GIT_CONFIG_COUNT: String(settings.length) };
  for (const [index, [key, value]] of settings.entries()) {
    env[`GIT_CONFIG_KEY_${index}`] = key;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  }
  return remote.caFile ? { ...env, GIT_SSL_CAINFO: caBundle(remote.caFile) } : env;
}

/** Git gets the choice and not the variables, so that it goes the same way as requests to the API. */
function proxySettings({ url, caFile }: Pick<GitRemote, "url" | "caFile">): Record<string, string> {
  const proxy = URL.canParse(url) ? hostProxyFor(new URL(url)) : null;
  if (!proxy) return {};
  const { protocol, username, password, hostname } = proxy.url;
  const login = username || password ? `${username}:${password}@` : "";
  return {
    "http.proxy": `${protocol}//${login}${hostname}:${proxy.port}`,
    "http.proxyAuthMethod": "basic",
    ...(caFile && { "http.proxySSLCAInfo": caBundle(caFile) }),
  };
}
