import { randomUUID } from "node:crypto";

/** Registers an account on a test homeserver, and gives a plain client for it. */
export async function register(url, username) {
  let token = "";
  async function attempt(method, path, json) {
    const response = await fetch(`${url}/_matrix/client${path}`, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: json && JSON.stringify(json),
    });
    return { status: response.status, body: await response.json() };
  }

  async function call(method, path, json) {
    const { status, body } = await attempt(method, path, json);
    if (status !== 200) throw new Error(`${method} ${path} gave ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  const password = randomUUID();
  const account = await call("POST", "/v3/register", {
    username,
    password,
    auth: { type: "m.login.dummy" },
  });
  token = account.access_token;
  const sessionOf = ({ user_id, device_id, access_token }) => ({ id: user_id, device: device_id, token: access_token });
  const identifier = { type: "m.id.user", user: username };
  /** Another login of the same account, on a new device unless one is named. */
  const logIn = async (device_id) =>
    sessionOf(await call("POST", "/v3/login", { type: "m.login.password", identifier, password, device_id }));
  return { ...sessionOf(account), name: username, call, logIn };
}
