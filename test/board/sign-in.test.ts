import { expect, inject } from "vitest";
import { apiOf } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { test } from "../support/world.ts";
import { expectAccessible } from "./accessibility.ts";
import { shows, useChromium } from "./browser.ts";

suiteNeeding("chromium")("signing in with Gitea", () => {
  const openTab = useChromium();

  test("two operators get in by keyboard as themselves, and an outsider does not", { tags: "long" }, async ({
    world,
  }) => {
    const origin = `http://127.0.0.1:${world.port}`;
    const application = await apiOf("operator").post("/user/applications/oauth2", {
      name: "Forgehand",
      redirect_uris: [`${origin}/login/main/callback`],
      confidential_client: true,
    });
    const { url } = inject("gitea");
    world.config.forges.main.oauth = { clientId: application.client_id, clientSecret: application.client_secret, url };
    await world.up();

    async function signIn(role, options) {
      const tab = await openTab(`${origin}/?project=demo`, options);
      const { page, tabTo } = tab;
      const press = (target) => tabTo(target).then(() => page.keyboard.press("Enter"));
      if (role === "operator") await expectAccessible(page, "sign-in");
      await press(page.getByRole("link", { name: "Sign in with Gitea" }));
      const { login, password } = inject("accounts")[role];
      await page.waitForURL("**/user/login*");
      await page.locator("#user_name").fill(login);
      await page.locator("#password").fill(password);
      await page.keyboard.press("Enter");
      await page.waitForURL("**/login/oauth/authorize*");
      await press(page.locator("#authorize-app"));
      await page.waitForURL(`${origin}/**`);
      const me = async () => (await page.request.get(`${origin}/api/me`)).json();
      return { ...tab, press, me };
    }

    const lead = await signIn("operator");
    await lead.is("Live");
    expect(lead.page.url()).toBe(`${origin}/?project=demo`);
    const second = await signIn("colleague", { viewport: { width: 375, height: 740 }, colorScheme: "dark" });
    await second.is("Live");
    expect([await lead.me(), await second.me()]).toEqual([{ operator: "lead" }, { operator: "second" }]);

    await shows(lead.page.getByRole("banner"), "You are lead");

    const outsider = await signIn("outsider");
    await shows(outsider.page.getByRole("alert"), "outsider is not an operator");
    await expectAccessible(outsider.page, "sign-in-refused");
    expect(await outsider.me()).toEqual({ error: expect.any(String) });

    // The open page of a removed operator goes back to the login, and the other's session goes on.
    delete world.config.operators.second;
    world.saveConfig();
    await second.page.getByRole("link", { name: "Sign in with Gitea" }).waitFor();
    expect(await lead.me()).toEqual({ operator: "lead" });

    await lead.press(lead.button("More"));
    await lead.page.getByRole("menuitem", { name: "Log out" }).press("Enter");
    await lead.page.getByRole("link", { name: "Sign in with Gitea" }).waitFor();
    expect(await world.sql('SELECT 1 FROM "Session"')).toEqual([]);
    expect(world.log()).not.toContain(application.client_secret);
    const mishaps = [lead, second, outsider].flatMap((tab) => tab.mishaps);
    expect(mishaps.filter((mishap) => !mishap.startsWith(url))).toEqual([]);
  });
});
