import type { ForgeConfig } from "@forgehand/config";
import type { ForgeSetup } from "../setup.ts";

const EVENTS =
  "Issues, Issue comments, Pull requests, Pull request reviews, Pull request review comments, Statuses, Check runs and Pushes";
const SECRET = "the forge's webhookSecret as its secret (init keeps that in .env, as HOOK_SECRET)";

export function githubHowTo({ url, app }: ForgeConfig): ForgeSetup["howTo"] {
  const tokens = `${url}/settings/tokens`;
  return {
    makeToken: app
      ? `In the App's settings, at ${url}/settings/apps, give it Contents, Issues and Pull requests to write, and Actions, Checks and Commit statuses to read. Its id and private keys are on the same page.`
      : `Signed in as the bot, make a classic token at ${tokens}, with the scope repo.`,
    makeAdminToken: `As an administrator of the repository, make a classic token at ${tokens}, with the scope repo.`,
    addSigningKey: app
      ? "An App cannot have a key. Add it to a machine account as a Signing Key, and set commits.email to that account's address."
      : `Signed in as the bot, add the public key at ${url}/settings/keys, as a Signing Key.`,
    grantAccess: (repo, login) =>
      login.endsWith("[bot]")
        ? `Install the App on ${repo}, from "Install App" in its settings.`
        : `Add ${login} with the Write role at ${url}/${repo}/settings/access, and accept the invitation as ${login}.`,
    protectBranch: (repo, branch) =>
      `At ${url}/${repo}/settings/rules, add a ruleset for ${branch} that requires an approved pull request, with no bypass for the bot.`,
    addWebhook: (repo, target) =>
      app
        ? `In the App's settings, make the webhook active with the URL ${target} and ${SECRET}, and subscribe to ${EVENTS}.`
        : `At ${url}/${repo}/settings/hooks, add a webhook with the URL ${target}, ${SECRET}, and the events ${EVENTS}.`,
    addSignIn: (callback) =>
      app
        ? `In the App's settings, add the callback URL ${callback}, generate a client secret, and give its clientId and clientSecret as the forge's oauth.`
        : `At ${url}/settings/applications/new, register an OAuth app with the callback URL ${callback}, and give its clientId and clientSecret as the forge's oauth.`,
    allowWebhooks: (target) =>
      `GitHub must be able to reach ${new URL(target).host}, and to trust its certificate if it has one.`,
  };
}
