import { cut } from "@forgehand/shared/text";
import type { Draft } from "../chat.ts";
import { cutToFit } from "../fit.ts";
import { IDENTITY_FIELD } from "./events.ts";
import { render } from "./render.ts";

/** An event may have 65,536 bytes. The rest is for the server's own fields and for an edit's fallback. */
const MAX_CONTENT_BYTES = 56_000;
/** Ciphertext goes as Base64, which is a third longer. */
const MAX_ENCRYPTED_BYTES = 42_000;
const MAX_FALLBACK_LENGTH = 500;

function message({ markdown, moreUrl, mention, identity }: Draft, encrypted: boolean) {
  const contentOf = (text: string) => ({
    // The default push rules silence a notice, even one with a mention.
    msgtype: mention ? "m.text" : "m.notice",
    format: "org.matrix.custom.html",
    ...render(text, mention),
    // With this field present, even empty, the server does not search the text for names or @room.
    "m.mentions": mention ? { user_ids: [mention] } : {},
    [IDENTITY_FIELD]: identity,
  });
  const maxBytes = encrypted ? MAX_ENCRYPTED_BYTES : MAX_CONTENT_BYTES;
  const fits = (text: string) => Buffer.byteLength(JSON.stringify(contentOf(text))) <= maxBytes;
  return contentOf(cutToFit(markdown, moreUrl, fits));
}

export function postContent(draft: Draft, encrypted: boolean): object {
  if (!draft.thread) return message(draft, encrypted);
  const root = { event_id: draft.thread };
  return {
    ...message(draft, encrypted),
    "m.relates_to": { rel_type: "m.thread", ...root, is_falling_back: true, "m.in_reply_to": root },
  };
}

/** An edit pings nobody. */
export function editContent(id: string, draft: Draft, encrypted: boolean): object {
  const content = message(draft, encrypted);
  return {
    msgtype: "m.notice",
    body: `* ${cut(content.body, MAX_FALLBACK_LENGTH, { mark: () => " …" })}`,
    "m.mentions": {},
    "m.new_content": content,
    "m.relates_to": { rel_type: "m.replace", event_id: id },
  };
}
