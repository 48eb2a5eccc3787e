import { type ForgeConfig, ok, type ServerConfig, signInCallback } from "@forgehand/config";
import { openForgeSetup } from "@forgehand/forges";
import { openSignIn } from "@forgehand/forges/sign-in";
import { isFault } from "@forgehand/shared/fault";
import { within } from "../doctor/finding.ts";
import { isNoAddress } from "../doctor/sign-in.ts";
import type { Session } from "./bot-steps.ts";
import { badUsage, type Dialog, obtain } from "./dialog.ts";
import { checkedToken } from "./forge-steps.ts";

export type SignInFlags = { signIn?: boolean; adminToken?: string };

type Client = NonNullable<ForgeConfig["oauth"]>;

/** A forge whose OAuth is switched off still takes applications, so one is tried before it is kept. */
async function register({ config, caFile }: Session, token: string, callback: string): Promise<Client | null> {
  const owner = await openForgeSetup({ ...config, token: checkedToken(token) }, caFile);
  if (!owner.signIn) return null;
  const { remove, ...credentials } = await owner.signIn.register(callback);
  const oauth = { ...credentials, url: null };
  try {
    await openSignIn({ ...config, oauth }, caFile, callback).check();
    return oauth;
  } catch (error) {
    await remove();
    throw error;
  }
}

/** Unless `--sign-in` insists, it asks nothing: it tries the tokens at hand, and otherwise says what to do by hand. */
export async function registerSignIn(
  dialog: Dialog,
  session: Session,
  server: ServerConfig,
  { signIn: wanted, adminToken }: SignInFlags,
): Promise<Client | null> {
  if (wanted === false) return null;
  if (isNoAddress(server.publicUrl)) {
    if (!wanted) return null;
    throw badUsage("Sign-in needs the board's address.", "Give it with --webhook, or give one address as --host.");
  }
  const callback = signInCallback(server, "main");
  const { signIn, howTo } = session.forge;
  let client: Client | null = null;
  if (signIn && wanted) {
    const question = { message: "That token, which is used once and not stored", help: signIn.makeToken, secret: true };
    client = await obtain(dialog, adminToken, question, (token) => register(session, token, callback));
  } else if (signIn) {
    for (const token of [adminToken, session.config.token]) {
      if (client || !token) continue;
      client = await within(register(session, token, callback)).catch((error: unknown) => {
        if (isFault(error)) return null;
        throw error;
      });
    }
  }
  if (client) dialog.tell(ok(`Operators sign in to the board, at ${server.publicUrl}, with their forge accounts.`));
  else dialog.say(`\nThe board asks for a token. To sign in with the forge instead: ${howTo.addSignIn(callback)}`);
  return client;
}
