// Signing in with a forge: OAuth's authorization code flow, with PKCE. The access token is used once and not kept.
import { type ForgeConfig, kindOf } from "@forgehand/config";
import { explain, Fault, isFault, networkFailure } from "@forgehand/shared/fault";
import { cut } from "@forgehand/shared/text";
import { openDispatcher } from "@forgehand/system/http";
import * as oauth from "openid-client";
import { request } from "undici";
import { z } from "zod";
import { FORGE_KINDS } from "./registry.ts";

const DEADLINE_SECONDS = 15;
const MAX_RESPONSE_BYTES = 1024 * 1024;

export type SignInForge = ForgeConfig & { oauth: NonNullable<ForgeConfig["oauth"]> };
/** What the browser keeps while it is at the forge. */
export type Attempt = { state: string; verifier: string };

const account = z.object({ login: z.string().min(1).max(200) });
const refusal = z.object({ error: z.string(), error_description: z.string().catch("") });

/** The forge's own words for turning a code down. */
class CodeRefused extends Fault {
  readonly said: string;

  constructor({ error, error_description }: z.infer<typeof refusal>) {
    const said = cut(`${error}: ${error_description}`, 300).replace(/[:. ]$/, "");
    super("forge_refused", `The forge refused the sign-in (${said}).`);
    this.said = said;
  }
}

export function openSignIn(forge: SignInForge, caFile: string | null, callback: string) {
  const { signIn } = kindOf(FORGE_KINDS, forge);
  const { clientId, clientSecret, url: frontPage } = forge.oauth;
  const server = {
    issuer: forge.url,
    authorization_endpoint: `${frontPage ?? forge.url}/login/oauth/authorize`,
    token_endpoint: `${forge.url}/login/oauth/access_token`,
  };
  const client = new oauth.Configuration(server, clientId, clientSecret);
  // The scheme is the configuration's choice, as it is for the bot's token.
  oauth.allowInsecureRequests(client);
  client.timeout = DEADLINE_SECONDS;

  client[oauth.customFetch] = async (url, { method, headers, body, signal }) => {
    const dispatcher = openDispatcher(caFile, { maxResponseSize: MAX_RESPONSE_BYTES });
    try {
      const form = body instanceof URLSearchParams ? body.toString() : undefined;
      const response = await request(url, { dispatcher, method, headers, body: form, signal });
      const json: unknown = await response.body.json().catch(() => null);
      // GitHub refuses with a 200, which the library would take for a malformed token.
      const refused = refusal.safeParse(json).data;
      if (refused) throw new CodeRefused(refused);
      if (response.statusCode === 200 && json) return Response.json(json);
      const answer = `${response.statusCode}${json ? "" : " and no JSON"}`;
      throw new Fault("forge_error", `The forge answered ${new URL(url).pathname} with ${answer}.`);
    } finally {
      await dispatcher.destroy();
    }
  };

  /** Only the code and the state are passed on. Each forge has its own callback, so no `iss` is needed to tell them apart. */
  function redeem({ state, verifier }: Attempt, answer: { code: string; state: string }) {
    const url = new URL(`${callback}?${new URLSearchParams({ code: answer.code, state: answer.state }).toString()}`);
    return oauth.authorizationCodeGrant(client, url, { expectedState: state, pkceCodeVerifier: verifier });
  }

  return {
    /** Where to send the browser. */
    async begin(): Promise<{ url: string; attempt: Attempt }> {
      const attempt = newAttempt();
      const url = oauth.buildAuthorizationUrl(client, {
        redirect_uri: callback,
        state: attempt.state,
        code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
        code_challenge_method: "S256",
        ...(signIn.scope && { scope: signIn.scope }),
      });
      return { url: url.href, attempt };
    },

    /** The login of the account that signed in. */
    async finish(attempt: Attempt, answer: { code: string; state: string }): Promise<string> {
      try {
        const { access_token } = await redeem(attempt, answer);
        const url = new URL(signIn.accountUrl(forge.url));
        return account.parse(await (await oauth.fetchProtectedResource(client, access_token, url, "GET")).json()).login;
      } catch (error) {
        throw toFault(error);
      }
    },

    /** Throws unless the forge knows the application. It is sent a code that it never issued, and must object only to that. */
    async check(): Promise<void> {
      const attempt = newAttempt();
      const fault = await redeem(attempt, { code: "forgehand-doctor", state: attempt.state }).then(() => null, toFault);
      if (fault && !(fault instanceof CodeRefused && signIn.unknownCode.test(fault.said))) throw fault;
    },
  };
}

const newAttempt = (): Attempt => ({ state: oauth.randomState(), verifier: oauth.randomPKCECodeVerifier() });

/** The library wraps what a request throws. */
function toFault(error: unknown): Fault {
  if (isFault(error)) return error;
  if (error instanceof Error && isFault(error.cause)) return error.cause;
  const why = cut(explain(networkFailure(error).root), 300);
  return new Fault("forge_unavailable", `The forge gave no usable answer (${why}).`);
}
