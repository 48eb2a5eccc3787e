import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError } from "@slack/web-api";
import { explain, Fault, networkFailure } from "@forgehand/shared/fault";
import type { SlackConfig } from "./config.ts";

const WRITES = ["chat.postMessage", "chat.update", "chat.delete", "reactions.add"];
const GONE = ["message_not_found", "thread_not_found", "cannot_reply_to_message"];
const BUSY = ["ratelimited", "rate_limited", "message_limit_exceeded", "org_login_required", "team_added_to_org"];
/** Slack says of the first two that part of the operation may have succeeded. */
const BROKEN = ["internal_error", "fatal_error", "service_unavailable", "request_timeout"];
const BAD_TOKEN = /^(invalid_auth|not_authed|account_inactive|token_(revoked|expired)|not_allowed_token_type)$/;
const ERROR_NAME = /^\w{1,80}$/;

export const unavailable = (config: SlackConfig, what: string, retryAfterMs?: number): Fault =>
  new Fault("chat_unavailable", `The Slack chat "${config.name}" ${what}.`, { transient: true, retryAfterMs });

export const refused = (config: SlackConfig, what: string, remedy: string): Fault =>
  new Fault("chat_refused", `The Slack chat "${config.name}" ${what}.`, { remedy });

/** No answer, or one that does not say whether the call took effect. */
export function unanswered(config: SlackConfig, method: string, why: string): Fault {
  const what = `gave no usable answer to ${method} (${why})`;
  if (!WRITES.includes(method)) return unavailable(config, what);
  return new Fault("chat_uncertain", `The Slack chat "${config.name}" ${what}.`, { transient: true });
}

function remedyFor({ name, room }: SlackConfig, method: string, error: string, needed: unknown): string {
  if (method === "apps.connections.open" && (BAD_TOKEN.test(error) || error === "missing_scope")) {
    return `Make an app-level token (xapp-…) with connections:write under the app's Basic Information, and set it as chats.${name}.appToken.`;
  }
  if (BAD_TOKEN.test(error)) {
    return `Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions, and set it as chats.${name}.botToken.`;
  }
  switch (error) {
    case "not_in_channel":
      return `Invite the bot: in the channel ${room}, type /invite and the bot's name.`;
    case "channel_not_found":
      return `Set chats.${name}.channel to the channel's id, from the foot of its details. If the channel is private, invite the bot with /invite.`;
    case "missing_scope":
      return `Add ${typeof needed === "string" ? `the bot scope ${needed}` : "the manifest's bot scopes"} under the app's OAuth & Permissions, and reinstall the app.`;
    case "is_archived":
      return `Unarchive the channel ${room}, or set chats.${name}.channel to another.`;
    default:
      return `Look up ${error} in Slack's reference for ${method}, and check who may post in the channel.`;
  }
}

/** The name that Slack gave its refusal. The SDK puts a body that is no JSON in the same place. */
export function errorNameOf(error: unknown): string | null {
  return error instanceof WebAPIPlatformError && ERROR_NAME.test(error.data.error ?? "") ? error.data.error : null;
}

/** What the SDK threw, as one of a chat's faults. It keeps no cause, which could hold a token. */
export function toFault(config: SlackConfig, method: string, error: unknown): Fault {
  if (error instanceof WebAPIRateLimitedError) {
    return unavailable(config, `is limiting the rate of ${method}`, error.retryAfter * 1000);
  }
  if (error instanceof WebAPIHTTPError) {
    const status = error.statusCode;
    if (status >= 500 || status === 408) return unanswered(config, method, `status ${status}`);
    const remedy = `Check any proxy on the way, and chats.${config.name}.url, which Slack itself does not need.`;
    return refused(config, `answered ${method} with status ${status}`, remedy);
  }
  if (error instanceof WebAPIPlatformError) {
    const name = errorNameOf(error);
    if (name === null || BROKEN.includes(name)) return unanswered(config, method, name ?? "it is not Slack's JSON");
    const what = `answered ${method} with ${name}`;
    if (BUSY.includes(name)) return unavailable(config, what);
    if (GONE.includes(name)) return new Fault("chat_gone", `The Slack chat "${config.name}" ${what}.`);
    return refused(config, what, remedyFor(config, method, name, "needed" in error.data && error.data.needed));
  }
  const { root, code, isUntrusted, wasNeverSent } = networkFailure(error);
  if (isUntrusted) {
    return refused(config, `has a certificate that is not trusted (${code})`, "Set caFile to the CA that signed it.");
  }
  if (wasNeverSent) return unavailable(config, `cannot be reached (${explain(root)})`);
  return unanswered(config, method, explain(root));
}
