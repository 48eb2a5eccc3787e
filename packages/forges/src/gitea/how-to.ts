import { isIP } from "node:net";
import { withoutBrackets } from "@forgehand/shared/addresses";
import type { ForgeSetup } from "../setup.ts";
import type { Flavour } from "./flavour.ts";

/** An address works on every version. From Gitea 28, a listed name does not open a private address. */
function hostListEntry(target: string): string {
  const host = withoutBrackets(new URL(target).hostname);
  if (host === "localhost") return "loopback";
  return isIP(host) ? host : `the IP address of ${host}`;
}

export function giteaHowTo(url: string, { product, hostListPlace }: Flavour): ForgeSetup["howTo"] {
  const tokens = `${url}/user/settings/applications`;
  return {
    makeToken: `Signed in as the bot, make a token for all repositories at ${tokens}, with issue and repository set to "Read and Write", and user to "Read".`,
    makeAdminToken: `As an administrator of the repository, make a token at ${tokens}, with repository set to "Read and Write".`,
    addSigningKey: `Signed in as the bot, add the public key at ${url}/user/settings/keys, and press "Verify" beside it.`,
    grantAccess: (repo, login) => `Add ${login} with Write access at ${url}/${repo}/settings/collaboration.`,
    protectBranch: (repo, branch) =>
      `At ${url}/${repo}/settings/branches, add a rule for ${branch} whose push and merge allowlists leave the bot out.`,
    addWebhook: (repo, target) =>
      `At ${url}/${repo}/settings/hooks, add a ${product} webhook with the target ${target}, the trigger "All Events", and the forge's webhookSecret as its secret (init keeps that in .env, as HOOK_SECRET).`,
    addSignIn: (callback) =>
      `At ${tokens}, create a confidential OAuth2 application with the redirect URI ${callback}, and give its clientId and clientSecret as the forge's oauth. [oauth2] must not be disabled in app.ini.`,
    allowWebhooks: (target) =>
      `${product} refuses private and loopback addresses by default: in its app.ini, add ${hostListEntry(target)} to ALLOWED_HOST_LIST, and restart it. ${hostListPlace}`,
  };
}
