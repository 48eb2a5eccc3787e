import { expect, test } from "vitest";
import { GITEA } from "./flavour.ts";
import { giteaHowTo } from "./how-to.ts";

test.each([
  ["10.0.0.5", "10.0.0.5"],
  ["[fd00::5]", "fd00::5"],
  ["localhost", "loopback"],
  ["forgehand.example.org", "the IP address of forgehand.example.org"],
])("a webhook to %s is allowed in a way that old and new Gitea both take", (host, entry) => {
  const advice = giteaHowTo("https://git.example.org", GITEA).allowWebhooks(`http://${host}:8700/webhooks/main`);
  expect(advice).toContain(`add ${entry} to ALLOWED_HOST_LIST`);
  expect(advice).toContain("under [security] from Gitea 1.27, and under [webhook] before");
});
