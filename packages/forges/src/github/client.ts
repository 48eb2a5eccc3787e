import { cut } from "@forgehand/shared/text";
import { z } from "zod";
import type { ForgeConfig } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import type { Backoff } from "@forgehand/queue";
import { jsonOf, refusalOf } from "../answers.ts";
import { forgeHttp, type Request, type Response } from "../http.ts";
import { conditionally } from "./conditional.ts";
import { rateLimitMs } from "./rate-limit.ts";
import { apiUrls } from "./settings.ts";

export const NEEDS =
  "The bot needs write access to the repository's contents, issues and pull requests, and read access to its checks, statuses and Actions.";

const complaint = z.object({
  message: z.string(),
  errors: z
    .array(z.union([z.string(), z.object({ message: z.string(), field: z.string(), code: z.string() }).partial()]))
    .catch([]),
});

export type Client = ReturnType<typeof githubClient>;

/** What GitHub turned down. A status alone often does not say why, so its reasons are kept as fields and codes too. */
export class Refusal extends Fault {
  readonly status: number;
  readonly location: string | null;
  /** Such as `base invalid`, or a sentence. */
  readonly reasons: string[];

  constructor({ method, url }: Request, response: Response) {
    const said = complaint.safeParse(jsonOf(response)).data;
    const reasons = (said?.errors ?? []).map((each) =>
      typeof each === "string" ? each : (each.message ?? `${each.field} ${each.code}`),
    );
    const words = said ? `: ${cut([said.message, ...reasons].join("; "), 300).replace(/\.$/, "")}` : "";
    const text = `GitHub answered ${response.status} to ${method} ${new URL(url).pathname}${words}.`;
    // 410 is for a deleted issue.
    const { code, remedy, transient } = refusalOf(response.status === 410 ? 404 : response.status, text, NEEDS);
    super(code, text, { remedy: remedy ?? undefined, transient });
    this.status = response.status;
    this.location = response.header("location");
    this.reasons = said ? [said.message, ...reasons] : [];
  }
}

export const isRefusal = (error: unknown, ...statuses: number[]): error is Refusal =>
  error instanceof Refusal && statuses.includes(error.status);

/** A renamed or moved repository redirects to its id. Only that is taken: requests still go to the configured URL. */
export function redirectedId(error: unknown): string | undefined {
  return isRefusal(error, 301, 307) ? /\/repositories\/(\d+)/.exec(error.location ?? "")?.[1] : undefined;
}

export function githubClient(config: ForgeConfig, caFile: string | null, backoff: Backoff) {
  const http = forgeHttp(config, caFile, backoff, rateLimitMs);
  const conditional = conditionally(http);

  /** Throws a `Refusal` for a status from 300 up. */
  async function send(token: string | null, request: Request): Promise<Response> {
    const authorization = token !== null && { authorization: `Bearer ${token}` };
    const headers = { accept: "application/vnd.github.v3+json", ...request.headers, ...authorization };
    const response = await conditional({ ...request, headers });
    if (response.status >= 300) throw new Refusal(request, response);
    return response;
  }

  return { config, caFile, http, urls: apiUrls(config.url), send };
}
