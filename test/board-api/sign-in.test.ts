import { expect, onTestFinished, test } from "vitest";
import { judgeSignIn } from "../../apps/cli/src/doctor/sign-in.ts";
import { createServer } from "../../apps/cli/src/http-server.ts";
import { board as boardService } from "../../services/board/src/index.ts";
import { startGitHub } from "../forge/github/server/index.ts";
import { configWith, lineOf } from "../setup/support.ts";
import { startBoard, TOKEN } from "./bench.ts";

const PUBLIC_URL = "https://127.0.0.1:1/forge";
const CALLBACK = `${PUBLIC_URL}/login/main/callback`;

/** Boards over one database, whose forge is the local GitHub. */
async function scene() {
  const [{ context, db }, hub] = await Promise.all([startBoard(1), startGitHub()]);
  onTestFinished(() => hub.close());
  for (const login of ["Ada", "grace", "mallory"]) hub.createUser(login);
  const oauth = hub.createOAuthApp(CALLBACK);

  async function boardWith({ server, forge, operators } = {}) {
    const config = await configWith({
      server: { token: TOKEN, publicUrl: PUBLIC_URL, ...server },
      forge: { kind: "github", url: hub.url, oauth, ...forge },
      operators: operators ?? { lead: { main: "ada" }, second: { main: "grace" } },
    });
    const app = createServer({ ...context, config });
    await (await boardService({ ...context, config })).routes(app);
    onTestFinished(() => app.close());

    const get = (url, cookies) => app.inject({ url, cookies });
    /** Goes to the forge, and gives what the browser would bring back. */
    async function leave(login, next = "/") {
      const started = await get(`/login/main?next=${encodeURIComponent(next)}`);
      const headers = { cookie: `dotcom_user=${login}` };
      const back = new URL(
        (await fetch(started.headers.location, { headers, redirect: "manual" })).headers.get("location"),
      );
      return { url: back.pathname + back.search, cookies: cookiesOf(started) };
    }
    const signIn = async (login, next) => app.inject(await leave(login, next));
    const who = async (answer) => (await get("/api/me", cookiesOf(answer))).json().operator;
    const doctor = async () => lineOf(await judgeSignIn(config, config.forges.get("main")));
    const logIn = (token, headers = {}) =>
      app.inject({
        method: "POST",
        url: "/login",
        headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
        payload: `token=${token}`,
      });
    return { app, config, get, leave, signIn, logIn, who, doctor };
  }
  return { db, hub, oauth, boardWith };
}

const cookiesOf = ({ cookies }) => Object.fromEntries(cookies.map(({ name, value }) => [name, value]));

test("the forge's account decides the operator, on any replica, and every other return is refused", {
  tags: "long",
}, async () => {
  const { db, hub, boardWith } = await scene();
  const [board, replica] = [await boardWith(), await boardWith()];
  expect((await board.get("/login")).body).toContain(
    `href="${PUBLIC_URL}/login/main?next=%2F" autofocus>Sign in with GitHub`,
  );

  const returning = await board.leave("ada", "/?q=a%26b&project=demo");
  const ada = await replica.app.inject(returning);
  expect(ada.headers.location).toBe("/forge/?q=a%26b&project=demo");
  expect(ada.cookies.at(-1)).toMatchObject({ httpOnly: true, secure: true, sameSite: "Lax", path: "/forge" });
  const grace = await board.signIn("grace", "//127.0.0.1:1/");
  expect(grace.headers.location).toBe("/forge/");
  expect([await board.who(ada), await board.who(grace)]).toEqual(["lead", "second"]);
  expect(await board.who(await board.logIn(TOKEN))).toBeNull();

  const outsider = await board.signIn("mallory");
  expect([outsider.statusCode, outsider.body]).toEqual([403, expect.stringContaining("mallory is not an operator")]);
  const [one, other] = [await board.leave("ada"), await board.leave("ada")];
  const stateOf = ({ url }) => /state=([\w-]+)/.exec(url)[1];
  const refused = [
    await board.signIn("declines"),
    await board.get(one.url),
    await board.get(one.url, other.cookies),
    // A code is bound to its own attempt's verifier, and works once.
    await board.get(one.url.replace(stateOf(one), stateOf(other)), other.cookies),
    await board.app.inject(returning),
    await board.logIn(TOKEN, { "sec-fetch-site": "cross-site" }),
    await board.logIn(TOKEN, { origin: "http://127.0.0.1:2" }),
  ];
  expect(refused.map(({ statusCode }) => statusCode)).toEqual([401, 400, 400, 502, 502, 403, 403]);
  expect(await db.session.count()).toBe(3);
  expect(hub.violations).toEqual([]);
});

test("a session ends for good with its operator, its account or the forge's sign-in", { tags: "long" }, async () => {
  const { boardWith } = await scene();
  const board = await boardWith();
  const grace = await board.signIn("grace");
  const changes = [
    { operators: { second: { main: "grace" } } },
    { operators: { lead: { main: "mallory" }, second: { main: "grace" } } },
  ];
  for (const change of changes) {
    const ada = await board.signIn("ada");
    const changed = await boardWith(change);
    expect([await changed.who(ada), await board.who(ada), await changed.who(grace)]).toEqual([
      undefined,
      undefined,
      "second",
    ]);
    // A replica that is behind can still make one.
    expect(await changed.who(await board.signIn("ada"))).toBeUndefined();
  }
  const without = await boardWith({ forge: { oauth: undefined } });
  expect([await without.who(grace), (await without.get("/login/main")).statusCode]).toEqual([undefined, 404]);
});

test("failures are limited for each address, successes are not, and only a trusted proxy names the address", {
  tags: "long",
}, async () => {
  const { boardWith } = await scene();
  const statuses = async (count, attempt) => {
    const answers = await Promise.all(Array.from({ length: count }, (_, index) => attempt(index)));
    return answers.filter(({ statusCode }) => statusCode === 429).length;
  };
  const from = (host) => ({ "x-forwarded-for": `127.0.1.${host}` });
  const board = await boardWith();
  for (let count = 0; count < 12; count++) expect((await board.logIn(TOKEN)).statusCode).toBe(303);
  expect(await statuses(13, (index) => board.logIn("wrong", from(index)))).toBe(3);
  const held = await board.logIn(TOKEN);
  expect([held.statusCode, Number(held.headers["retry-after"]) > 0]).toEqual([429, true]);
  expect(held.body).not.toContain("server.trustedProxies");
  expect((await board.logIn(TOKEN, from(1))).body).toContain("server.trustedProxies");
  expect(await statuses(12, () => board.get("/login/main/callback?code=1&state=2"))).toBe(2);
  expect(await board.who(await board.signIn("ada"))).toBe("lead");
  expect(await statuses(11, () => board.signIn("mallory"))).toBe(1);
  expect(await statuses(49, () => board.get("/login/main"))).toBe(1);

  const proxied = await boardWith({ server: { trustedProxies: "127.0.0.1/32" } });
  expect(await statuses(11, () => proxied.logIn("wrong", from(1)))).toBe(1);
  expect((await proxied.logIn(TOKEN, from(2))).statusCode).toBe(303);
  await expect(boardWith({ server: { trustedProxies: "nginx" } })).rejects.toThrow("must be an IP address");
});

test("doctor tries the application, whose secret is kept out of logs, and browsers may have their own address", {
  tags: "long",
}, async () => {
  const { oauth, boardWith } = await scene();
  const board = await boardWith({ forge: { oauth: { ...oauth, url: "http://127.0.0.1:2/hub" } } });
  expect(await board.doctor()).toMatch(/^ok: /);
  expect(board.config.secrets).toContain(oauth.clientSecret);
  expect((await board.get("/login/main")).headers.location).toContain("http://127.0.0.1:2/hub/login/oauth/authorize?");

  const doctorWith = async (change) => (await boardWith(change)).doctor();
  const wrong = await doctorWith({ forge: { oauth: { ...oauth, clientSecret: "wrong" } } });
  expect(wrong).toMatch(/^fail: .*incorrect_client_credentials/);
  expect(wrong).toContain(CALLBACK);
  expect(await doctorWith({ server: { publicUrl: "http://127.0.0.1:2" } })).toMatch(/^fail: .*redirect_uri_mismatch/);
  expect(await doctorWith({ server: { publicUrl: undefined, host: "0.0.0.0" } })).toContain("Set server.publicUrl");
  expect(await doctorWith({ forge: { url: "http://127.0.0.1:2" } })).toMatch(/^fail: .*ECONNREFUSED/);
});
