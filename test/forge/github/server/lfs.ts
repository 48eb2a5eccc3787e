// Git LFS as GitHub lays it out: the Batch API beside git, contents on another host, and a last step to verify an upload.
import { createHash } from "node:crypto";
import { refuse, Reply } from "./http.ts";
import { signedUrl } from "./storage.ts";

const digest = (content) => createHash("sha256").update(content).digest("hex");

export function addLfsObject(repo, content) {
  (repo.lfs ??= new Map()).set(digest(content), Buffer.from(content));
}

export function serveLfs({ hub, url, raw }, repo) {
  const asked = JSON.parse(raw.toString());
  const uploaded = (repo.lfsUploads ??= new Map());
  if (url.pathname.endsWith("/verify")) {
    const content = uploaded.get(asked.oid);
    if (content?.length !== asked.size || digest(content) !== asked.oid) refuse(404, "Object does not exist");
    addLfsObject(repo, content);
    return new Reply(200, {});
  }
  if (asked.objects.length > 100) refuse(413, "More than 100 objects specified");

  function offer({ oid }) {
    const content = repo.lfs?.get(oid);
    const link = (file) => ({ href: signedUrl(hub, `/lfs/${oid}`, "X-Amz-Signature", file) });
    if (asked.operation === "download" && !content) return { error: { code: 404, message: "Object does not exist" } };
    if (asked.operation === "download")
      return { actions: { download: link({ content, contentType: "application/octet-stream" }) } };
    const verify = { href: hub.url + url.pathname.replace(/batch$/, "verify") };
    return content ? {} : { actions: { upload: link({ receive: (raw) => uploaded.set(oid, raw) }), verify } };
  }
  return new Reply(200, { objects: asked.objects.map((object) => ({ ...object, ...offer(object) })) });
}
