// What every forge does with a webhook: verify it, read it, and check what it names.
import { Webhooks } from "@octokit/webhooks";
import { z } from "zod";
import { Fault } from "@forgehand/shared/fault";
import { commitId, name } from "./answers.ts";
import type { WebhookHint, WebhookSubject } from "./forge.ts";
import { change, text, toChange, user } from "./shapes.ts";

const BRANCHES = "refs/heads/";
const lookedUp = z.object({ repository: z.string().regex(/^\d{1,16}$/), commit: commitId, branch: name }).partial();

const delivery = z.looseObject({
  repository: z.object({ id: z.number() }).nullish(),
  sender: user.nullish(),
  comment: z.object({ body: text }).nullish(),
  issue: change.nullish(),
  pull_request: change.nullish(),
  check_run: z.object({ head_sha: z.string() }).nullish(),
  // Of a status and of a push. A delivery about a new or deleted branch has them too, but no `context` or `after`.
  sha: z.string().nullish(),
  context: z.string().nullish(),
  ref: z.string().nullish(),
  after: z.string().nullish(),
});
type Delivery = z.infer<typeof delivery>;

/** Gives a delivery's JSON text, or throws `bad_signature`. A signature is `sha256=` and its hex digits. */
export function signedJsonReader(secret: string | null) {
  const webhooks = secret === null ? null : new Webhooks({ secret });

  return async (contentType: unknown, body: Buffer, signature: unknown): Promise<string> => {
    const raw = body.toString("utf8");
    const isForm = String(contentType).toLowerCase().startsWith("application/x-www-form-urlencoded");
    const json = isForm ? new URLSearchParams(raw).get("payload") : raw;
    if (webhooks && json && typeof signature === "string" && /^sha256=[0-9a-f]{64}$/.test(signature)) {
      // Of a form, Gitea signs the decoded JSON, and GitHub the bytes that were sent.
      for (const signed of new Set([json, raw])) if (await webhooks.verify(signed, signature)) return json;
    }
    throw new Fault("bad_signature", "The signature is missing or wrong.", {
      remedy: "Give the webhook the same secret as the forge's `webhookSecret`.",
    });
  };
}

export const notADelivery = (product: string, remedy: string, cause?: unknown) =>
  new Fault("bad_webhook", `The body is not a ${product} webhook delivery.`, { remedy, cause });

export function parseDelivery(json: string, product: string, remedy: string): Delivery {
  try {
    return delivery.parse(JSON.parse(json));
  } catch (cause) {
    throw notADelivery(product, remedy, cause);
  }
}

export function subjectOf(delivered: Delivery): WebhookSubject | null {
  const { issue, pull_request: pull, check_run: run, comment, sha, context, ref, after } = delivered;
  if (pull) return { kind: "issue", ...toChange(pull, comment?.body), isPull: true };
  if (issue) return { kind: "issue", ...toChange(issue, comment?.body) };
  if (run) return { kind: "commit", commit: run.head_sha };
  if (sha && typeof context === "string") return { kind: "commit", commit: sha };
  return after && ref?.startsWith(BRANCHES) ? { kind: "branch", branch: ref.slice(BRANCHES.length) } : null;
}

export function hintIn(delivered: Delivery, bot: string | undefined): WebhookHint | null {
  const { repository, sender, comment } = delivered;
  // Most deliveries are echoes of the bot's own comments and edits, and hold no news.
  if (comment && sender && sender.login === bot) return null;
  const subject = subjectOf(delivered);
  return repository && subject ? toHint(repository.id, subject) : null;
}

/** A signature proves the sender, but not that the values are safe to look up. Throws `bad_webhook`. */
export function toHint(repositoryId: number, subject: WebhookSubject): WebhookHint {
  const remoteId = String(repositoryId);
  const field = lookedUp.safeParse({ ...subject, repository: remoteId }).error?.issues[0]?.path[0];
  if (!field) return { ...subject, remoteId };
  throw new Fault("bad_webhook", `The delivery names no valid ${String(field)}.`, {
    remedy: "Check that only the forge has the webhook's secret, and that nothing on the way changes the body.",
  });
}
