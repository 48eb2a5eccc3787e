// The Batch API of Git LFS, with basic transfers. Its address follows from the remote's, and never from `.lfsconfig`.
import type { Readable } from "node:stream";
import { type Dispatcher, request } from "undici";
import { z } from "zod";
import { explain, Fault } from "@forgehand/shared/fault";
import { cut } from "@forgehand/shared/text";
import { openDispatcher } from "@forgehand/system/http";
import type { GitRemote } from "../remote.ts";
import { type LfsPointer, lfsKey } from "./pointers.ts";

const MEDIA_TYPE = "application/vnd.git-lfs+json";
const JSON_HEADERS = { accept: MEDIA_TYPE, "content-type": MEDIA_TYPE };
const STALL_MS = 60_000;
const DEADLINE_MS = 60 * 60_000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;
const MAX_REDIRECTS = 3;
/** These are the HTTP client's to set. */
const FRAMING = ["transfer-encoding", "content-length", "connection", "host"];
/** GitHub takes no more in one request. */
const BATCH_SIZE = 100;

const Link = z.object({ href: z.url({ protocol: /^https?$/ }), header: z.record(z.string(), z.string()).nullish() });
const Offer = z.object({
  oid: z.string(),
  error: z.object({ code: z.number(), message: z.string().default("") }).nullish(),
  actions: z.object({ download: Link.nullish(), upload: Link.nullish(), verify: Link.nullish() }).nullish(),
});
type Link = z.infer<typeof Link>;
export type Offer = z.infer<typeof Offer>;

type Headers = Record<string, string>;
type Sending = { method: "GET" | "POST" | "PUT"; headers?: Headers; body?: Uint8Array | string };

export type LfsClient = {
  /** What the forge says of each object, by `lfsKey`. It takes up to `BATCH_SIZE`. */
  batch(operation: "download" | "upload", pointers: LfsPointer[]): Promise<Map<string, Offer>>;
  download(link: Link): Promise<Readable>;
  upload(offer: Offer, content: Uint8Array): Promise<void>;
};

/** What may pass is `git_failed`. */
export const lfsFailure = (what: string, cause?: unknown) =>
  new Fault("git_failed", `Git LFS failed: ${what}.`, { transient: true, cause });
export const lfsRefusal = (what: string) => new Fault("lfs_refused", what);

/** Lends a client to `use`. Its requests throw `lfs_refused` for what no wait would mend, and else `git_failed`. */
export async function withLfsClient<T>(
  remote: GitRemote,
  signal: AbortSignal | undefined,
  use: (client: LfsClient) => Promise<T>,
): Promise<T> {
  const dispatcher = openDispatcher(remote.caFile);
  try {
    return await use(clientOf(remote, dispatcher, signal));
  } finally {
    await dispatcher.destroy();
  }
}

/** Gitea takes `token …` for git itself, but only Basic authentication for LFS. */
const asBasic = (authorization: string) =>
  authorization.replace(/^token (.*)$/, (_, token: string) => `Basic ${btoa(`x-access-token:${token}`)}`);

/**
 * Where a link is followed, and with which headers. Gitea makes links from its ROOT_URL, which need not be the address
 * that Forgehand reaches it by, and repeats the caller's token in them. The token goes to the configured address alone.
 */
export function resolveLink(remote: GitRemote, { href, header }: Link): { url: URL; headers: Headers } {
  const home = new URL(remote.url);
  const named = new URL(href);
  const route = `/${home.pathname.split("/").slice(-2).join("/")}/info/lfs/`;
  const at = named.pathname.toLowerCase().indexOf(route.toLowerCase());
  const given = Object.entries(header ?? {})
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => !FRAMING.includes(name));
  const authorization = asBasic(remote.authorization);
  const tokens = [authorization, remote.authorization].map((header) => header.slice(header.indexOf(" ") + 1));
  const others = given.filter(([, value]) => !tokens.some((token) => value.includes(token)));
  const isOwn = at >= 0 && (named.origin === home.origin || others.length < given.length);
  if (!isOwn) return { url: named, headers: Object.fromEntries(named.origin === home.origin ? given : others) };
  const url = new URL(`${remote.url}/info/lfs/${named.pathname.slice(at + route.length)}${named.search}`);
  return { url, headers: { authorization, ...Object.fromEntries(given) } };
}

async function readJson(body: Readable): Promise<unknown> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of body as AsyncIterable<Buffer>) {
      size += piece.length;
      if (size > MAX_ANSWER_BYTES) return null;
      pieces.push(piece);
    }
  } catch (error) {
    throw lfsFailure(`the answer broke off (${explain(error)})`, error);
  }
  try {
    return JSON.parse(Buffer.concat(pieces).toString());
  } catch {
    return null;
  }
}

function clientOf(remote: GitRemote, dispatcher: Dispatcher, signal?: AbortSignal): LfsClient {
  // A link's path and query may be a credential, so errors name only its host.
  async function send(link: Link, { method, headers, body }: Sending, redirects = 0): Promise<Readable> {
    const { url, headers: linked } = resolveLink(remote, link);
    const response = await request(url, {
      dispatcher,
      method,
      body,
      headers: { "user-agent": "git-lfs/3 (forgehand)", ...headers, ...linked },
      headersTimeout: STALL_MS,
      bodyTimeout: STALL_MS,
      signal: AbortSignal.any([AbortSignal.timeout(DEADLINE_MS), ...(signal ? [signal] : [])]),
    }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw lfsFailure(`${url.host} did not answer (${explain(error)})`, error);
    });
    const status = response.statusCode;
    if (status < 300) return response.body;

    const said = z.object({ message: z.string() }).safeParse(await readJson(response.body)).data?.message;
    const { location } = response.headers;
    if (method === "GET" && status < 400 && typeof location === "string" && redirects < MAX_REDIRECTS)
      return send({ href: new URL(location, url).href }, { method }, redirects + 1);
    const what = `${url.host} answered ${status}${said ? `: ${cut(said, 200)}` : ""}`;
    const mayPass = [408, 429].includes(status) || (status >= 500 && ![501, 507, 509].includes(status));
    throw mayPass ? lfsFailure(what) : lfsRefusal(what);
  }

  const post = async (link: Link, json: object) =>
    readJson(await send(link, { method: "POST", headers: JSON_HEADERS, body: JSON.stringify(json) }));

  return {
    async batch(operation, pointers) {
      const objects = pointers.map(({ oid, size }) => ({ oid, size }));
      const asked = { operation, transfers: ["basic"], hash_algo: "sha256", objects };
      const answer = await post({ href: `${remote.url}/info/lfs/objects/batch` }, asked);
      const offers = z.object({ objects: z.array(Offer.extend({ size: z.number().optional() })) }).safeParse(answer);
      if (!offers.success) throw lfsRefusal("what answered is not a Git LFS server");
      return new Map(
        objects.flatMap((pointer) => {
          const ofId = offers.data.objects.filter(({ oid }) => oid === pointer.oid);
          const offer = ofId.find(({ size, error }) => size === pointer.size || error);
          return offer ? [[lfsKey(pointer), offer]] : [];
        }),
      );
    },
    download: (link) => send(link, { method: "GET" }),
    async upload({ oid, actions }, content) {
      // With no link, the forge has it already.
      if (!actions?.upload) return;
      const headers = { "content-type": "application/octet-stream" };
      await readJson(await send(actions.upload, { method: "PUT", headers, body: content }));
      if (actions.verify) await post(actions.verify, { oid, size: content.length });
    },
  };
}

export function* inBatches<T>(all: T[]): Generator<T[]> {
  for (let from = 0; from < all.length; from += BATCH_SIZE) yield all.slice(from, from + BATCH_SIZE);
}
