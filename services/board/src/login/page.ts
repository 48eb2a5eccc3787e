import { createHash } from "node:crypto";
import { type Config, kindOf } from "@forgehand/config";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import type { FastifyReply } from "fastify";
import { siteOf } from "../site.ts";

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 Inter, system-ui, sans-serif;
    --page: #f5f6f8; --card: #fff; --line: #dfe2e8; --text: #1b1f27; --dim: #5b6472; --bad: #c92a2a; }
  @media (prefers-color-scheme: dark) {
    :root { --page: #0f1218; --card: #191d26; --line: #323948; --text: #e3e6ec; --dim: #9aa3b2; --bad: #ff8787; } }
  * { box-sizing: border-box; margin: 0; }
  body { display: grid; place-items: center; min-height: 100dvh; padding: 1rem; color: var(--text);
    background: radial-gradient(50rem 26rem at 50% 0, #4263eb26, transparent), var(--page); }
  main, form { display: grid; gap: .6rem; }
  main { width: min(25rem, 100%); padding: 2rem; border: 1px solid var(--line);
    border-radius: 16px; background: var(--card); box-shadow: 0 12px 40px #0000001a; }
  h1 { margin-top: .5rem; font-size: 1.4rem; letter-spacing: -.02em; }
  label { margin-top: .75rem; font-weight: 600; }
  p { color: var(--dim); font-size: .875rem; }
  [role=alert] { color: var(--bad); font-weight: 600; overflow-wrap: anywhere; }
  code { font: .9em ui-monospace, monospace; color: var(--text); white-space: nowrap; }
  input, button, a { width: 100%; padding: .6rem .75rem; border-radius: 8px; font: inherit; font-size: 16px; }
  input { border: 1px solid var(--dim); background: var(--page); color: inherit; }
  button, a { margin: .25rem 0 .5rem; border: 0; background: #4263eb; color: #fff; font-weight: 600; cursor: pointer;
    text-align: center; text-decoration: none; overflow-wrap: anywhere; }
  button:hover, a:hover { background: #3b5bdb; }
  a ~ form { border-top: 1px solid var(--line); }
  a ~ form button { border: 1px solid var(--dim); background: none; color: inherit; }
  a ~ form button:hover { background: var(--page); }
  :focus-visible { outline: 2px solid #5c7cfa; outline-offset: 1px; }
`;

const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

const escaped = (text: string) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** Each starts at the public URL, since the forge sends the browser back there, where it needs its cookie. */
function forgeLinks({ forges, server }: Config, next: string): string[] {
  const offered = [...forges.values()].filter(({ oauth }) => oauth);
  return offered.map((forge, index) => {
    const href = `${server.publicUrl}/login/${forge.name}?next=${encodeURIComponent(next)}`;
    const title = kindOf(FORGE_KINDS, forge).title + (offered.length > 1 ? ` (${forge.name})` : "");
    return `<a href="${escaped(href)}"${index === 0 ? " autofocus" : ""}>Sign in with ${escaped(title)}</a>`;
  });
}

export function sendLoginPage(reply: FastifyReply, config: Config, next: string, mistake?: string): FastifyReply {
  const links = forgeLinks(config, next);
  // After a sign-in that failed, the page's own address holds the forge's code.
  reply.header("referrer-policy", "strict-origin");
  reply.type("text/html; charset=utf-8").header("content-security-policy", POLICY).header("cache-control", "no-store");
  return reply.send(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Log in to Forgehand</title>
<style>${STYLE}</style>
<main>
  <svg width="44" height="44" viewBox="0 0 32 32" aria-hidden="true"><rect width="32" height="32" rx="8" fill="#4263eb"/>
    <path fill="#fff" d="M4.5 10H26v4c-3 .5-5 1.7-5 3.8 0 1.5 1 2.3 3 2.7V23H11v-2.5c2-.4 3-1.2 3-2.7 0-1.6-1-2.6-3-2.9-3.3-.5-5.5-2.2-6.5-4.9z"/></svg>
  <h1>Log in to Forgehand</h1>
  <p>See what your agents are building, and what waits for you.</p>
  ${mistake ? `<p role="alert">${escaped(mistake)}</p>` : ""}
  ${links.join("")}
  <form method="post" action="${escaped(siteOf(config).path)}/login">
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password" aria-describedby="where" required
      ${links.length > 0 ? "" : "autofocus"}>
    <input name="next" type="hidden" value="${escaped(next)}">
    <button>Log in</button>
    <p id="where">Use your own, from <code>forgehand token create</code>. The administrator's is <code>server.token</code>,
      or else in the file <code>server-token</code> in the data folder.</p>
  </form>
</main>
</html>`);
}
