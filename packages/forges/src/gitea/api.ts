import { z } from "zod";
import type { ForgeConfig } from "@forgehand/config";
import type { Backoff } from "@forgehand/queue";
import { Fault } from "@forgehand/shared/fault";
import { cut } from "@forgehand/shared/text";
import { jsonOf, parse, refusalOf } from "../answers.ts";
import { forgeHttp, type Request as AnyRequest, type Response } from "../http.ts";
import type { Api } from "../routes.ts";

export const PAGE_SIZE = 50;
export const MAX_PAGES = 2_000;
const NEEDS =
  "The bot needs write access to the repository, and a token with write:repository, write:issue and read:user.";

/** `path` starts at the forge's configured URL. An `anonymous` request is sent without the token. */
type Request = Omit<AnyRequest, "url"> & { path: string; anonymous?: boolean };
export type Http = (request: Request) => Promise<Response>;
export type GiteaApi = ReturnType<typeof giteaApi>;

const complaint = z.object({ message: z.string().transform((text) => cut(text, 300)) });
export const complaintIn = (response: Response) => complaint.safeParse(jsonOf(response)).data?.message;

/** Gitea writes an empty list as `null` on some routes. */
export const listOf = <T>(item: z.ZodType<T>) =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

export function giteaHttp(config: ForgeConfig, caFile: string | null, backoff: Backoff, authorization: string): Http {
  const http = forgeHttp(config, caFile, backoff);
  return ({ path, anonymous, ...rest }) =>
    http({ ...rest, url: config.url + path, headers: anonymous ? {} : { authorization } });
}

export function giteaApi(http: Http, product: string) {
  async function send(request: Request): Promise<Response> {
    const response = await http(request);
    if (response.status < 300) return response;
    const said = complaintIn(response);
    const asked = `${request.method} ${request.path.split("?")[0]}`;
    const message = `${product} answered ${response.status} to ${asked}${said ? `: ${said}` : ""}.`;
    throw refusalOf(response.status, message, NEEDS);
  }
  const call: Api["call"] = (method, path, json) => send({ method, path: `/api/v1${path}`, json });

  // Gitea may cap a page below what was asked and some routes ignore paging, so the end is a page with nothing new, or
  // the stated total.
  const list: Api["list"] = async (path, query, row, enough = () => false) => {
    const rows = new Map<number | string, z.infer<typeof row>>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const search = new URLSearchParams({ ...query, limit: String(PAGE_SIZE), page: String(page) });
      const response = await call("GET", `${path}?${search.toString()}`);
      const fresh = parse(response, listOf(row)).filter(({ id }) => !rows.has(id));
      for (const each of fresh) rows.set(each.id, each);
      const total = Number(response.header("x-total-count") ?? Number.POSITIVE_INFINITY);
      if (fresh.length === 0 || rows.size >= total || fresh.some(enough)) return [...rows.values()];
    }
    throw new Fault("forge_too_large", `The list at ${path} did not end within ${MAX_PAGES} pages.`);
  };

  const get = async <T>(path: string, schema: z.ZodType<T>) => parse(await call("GET", path), schema);
  return { http, send, call, get, list };
}
