// Where a submodule's URL leads. The controller has no SSH key, so every repository is reached over HTTP.

const SCP_LIKE = /^(?:[^@/:]+@)?([\w.-]{2,}|\[[\da-f:]+\]):(?!:|\/\/)(.+)$/i;
const OVER_HTTPS = ["ssh:", "git+ssh:", "ssh+git:", "git:"];

/** Without any login that the URL holds. Null for what is on no server, such as a local path or a remote helper. */
export function httpAddress(written: string, parent?: string): string | null {
  const scp = SCP_LIKE.exec(written);
  const text = scp ? `ssh://${scp[1]}/${scp[2]?.replace(/^\//, "")}` : written;
  // To git, the parent's URL is a folder.
  const base = parent && /^\.\.?\//.test(written) ? `${parent}/` : undefined;
  if (!URL.canParse(text, base)) return null;
  const { protocol, host, hostname, pathname } = new URL(text, base);
  const path = pathname.endsWith("/") ? pathname.slice(0, -1) : pathname;
  if (protocol === "http:" || protocol === "https:") return `${protocol}//${host}${path}`;
  return OVER_HTTPS.includes(protocol) && hostname ? `https://${hostname.toLowerCase()}${path}` : null;
}

function split(address: string): { root: string; fullName: string } {
  const [, , ...parts] = address.split("/");
  const fullName = parts.slice(-2).join("/");
  return { root: parts.slice(0, -2).join("/").toLowerCase(), fullName: fullName.replace(/\.git$/, "") };
}

/** The repository's full name, if the address is on the forge that has a repository at each of `known`. */
export function nameOnForge(address: string, known: string[]): string | null {
  const { root, fullName } = split(address);
  const roots = known
    .flatMap((url) => httpAddress(url) ?? [])
    // Over SSH, neither the web server's port nor its folder is part of the address.
    .flatMap((url) => [split(url).root, new URL(url).hostname]);
  return roots.includes(root) && /^[\w.-]+\/[\w.-]+$/.test(fullName) ? fullName : null;
}
