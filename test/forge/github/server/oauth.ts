// GitHub's web flow, from its documentation: the OpenAPI description leaves these two routes out.
import { createHash, randomBytes } from "node:crypto";
import { createToken } from "./accounts.ts";
import { found, Reply } from "./http.ts";
import { findUser } from "./state.ts";

export function addOAuthApp(hub, callback) {
  const client = { clientId: `Ov23li${hub.oauthApps.length}`, clientSecret: randomBytes(20).toString("hex") };
  hub.oauthApps.push({ ...client, callback, codes: new Map() });
  return client;
}

/** The cookie `dotcom_user` stands for being signed in, and having authorized the application. */
function authorize({ hub, url: { searchParams: query }, headers }) {
  const app = found(hub.oauthApps.find(({ clientId }) => clientId === query.get("client_id")));
  const user = findUser(hub, /dotcom_user=([\w-]+)/.exec(headers.cookie)?.[1] ?? "");
  const code = randomBytes(10).toString("hex");
  if (query.get("code_challenge_method") !== "S256") hub.violations.push("A sign-in began without PKCE.");
  app.codes.set(code, { user, challenge: query.get("code_challenge") });
  const answer = { ...(user ? { code } : { error: "access_denied" }), state: query.get("state") };
  return new Reply(302, "", { location: `${app.callback}?${new URLSearchParams(answer)}` });
}

function accessToken({ hub, raw }) {
  const form = new URLSearchParams(raw.toString());
  const refused = (error) => new Reply(200, { error, error_description: "See the documentation." });
  const app = found(hub.oauthApps.find(({ clientId }) => clientId === form.get("client_id")));
  if (form.get("client_secret") !== app.clientSecret) return refused("incorrect_client_credentials");
  if (form.get("redirect_uri") !== app.callback) return refused("redirect_uri_mismatch");
  const grant = app.codes.get(form.get("code"));
  app.codes.delete(form.get("code"));
  const challenge = createHash("sha256")
    .update(form.get("code_verifier") ?? "")
    .digest("base64url");
  if (!grant?.user || grant.challenge !== challenge) return refused("bad_verification_code");
  return new Reply(200, {
    access_token: createToken(hub, grant.user, { scopes: [] }),
    scope: "",
    token_type: "bearer",
  });
}

export const oauthRoutes = { "GET /login/oauth/authorize": authorize, "POST /login/oauth/access_token": accessToken };
