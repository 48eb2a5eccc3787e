import { randomBytes, randomUUID } from "node:crypto";
import MarkdownIt from "markdown-it";
import { authenticate, canSee } from "./access.ts";
import { found, refuse, Reply } from "./http.ts";

export const ATTACHMENT_PATH = "/user-attachments/assets/";
const SIGNATURE_LIFE_MS = 300_000;
const markdown = new MarkdownIt({ html: true, linkify: true });

/** An address on the second port, which stands for the other hosts that GitHub keeps files on. */
export function signedUrl(hub, path, parameter, file) {
  const address = `${path}?${parameter}=${randomBytes(24).toString("base64url")}`;
  hub.signed.set(address, { ...file, expiresAtMs: Date.now() + SIGNATURE_LIFE_MS });
  return hub.storageUrl + address;
}

export function serveStorage({ hub, url, headers, raw }) {
  if (headers.authorization) refuse(400, "Only one auth mechanism allowed");
  const file = hub.signed.get(url.pathname + url.search);
  if (!file || file.expiresAtMs <= Date.now()) refuse(403, "The signature is wrong or has expired");
  if (file.receive) {
    file.receive(raw);
    return new Reply(200);
  }
  const content = Buffer.from(file.content);
  return new Reply(200, content, { "content-type": file.contentType, "content-length": content.length });
}

export function addAttachment(repo, { content, contentType = "image/png" }) {
  const uuid = randomUUID();
  const url = repo.hub.url + ATTACHMENT_PATH + uuid;
  repo.hub.attachments.set(url, { repo, uuid, content, contentType });
  return { uuid, url };
}

const signAttachment = (file) =>
  signedUrl(
    file.repo.hub,
    `/${file.repo.owner.id}/${file.repo.id}-${file.uuid}.${file.contentType.split("/")[1]}`,
    "jwt",
    file,
  );

export function serveAttachment(request) {
  const { hub, url, headers } = request;
  const file = found(hub.attachments.get(hub.url + url.pathname));
  request.caller = authenticate(hub, headers.authorization);
  found(!file.repo.private || (!request.caller.installation && canSee(request.caller, file.repo)));
  return new Reply(302, undefined, { location: signAttachment(file) });
}

function render({ hub, caller }, text) {
  return markdown.render(text).replace(/<img\b[^>]*?\bsrc="([^"]+)"[^>]*>/g, (tag, source) => {
    const file = hub.attachments.get(source);
    if (!file || !canSee(caller, file.repo)) return tag;
    const url = signAttachment(file);
    return `<a target="_blank" rel="noopener noreferrer" href="${url}">${tag.replace(source, url)}</a>`;
  });
}

/** Gives the bodies in a response the forms that the Accept header asks for. */
export function inMediaType(request, value) {
  const form = /vnd\.github(?:\.v3)?\.(full|html|text)\b/.exec(request.headers.accept ?? "")?.[1];
  if (!form || !value) return value;
  if (Array.isArray(value)) return value.map((item) => inMediaType(request, item));
  if (typeof value.body !== "string") return value;
  const html = render(request, value.body).trimEnd();
  return {
    ...value,
    body: form === "full" ? value.body : undefined,
    body_html: form === "text" ? undefined : html,
    body_text: form === "html" ? undefined : html.replace(/<[^<>]*>/g, ""),
  };
}
