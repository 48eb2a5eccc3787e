import { type Config, fail, ok, signInCallback, type Verdict, warn } from "@forgehand/config";
import { openForgeSetup } from "@forgehand/forges";
import { openSignIn, type SignInForge } from "@forgehand/forges/sign-in";
import { isFault } from "@forgehand/shared/fault";

/** What `publicUrl` comes to when it is left out, and the server listens everywhere or on any free port. */
export function isNoAddress(publicUrl: string): boolean {
  const { hostname, port } = new URL(publicUrl);
  return ["0.0.0.0", "[::]"].includes(hostname) || port === "0";
}

export async function judgeSignIn({ server, caFile, operators }: Config, forge: SignInForge): Promise<Verdict> {
  if (isNoAddress(server.publicUrl)) {
    return fail(
      `The forge cannot send a browser back to ${server.publicUrl}.`,
      "Set server.publicUrl to the board's address as people open it.",
    );
  }
  const callback = signInCallback(server, forge.name);
  try {
    await openSignIn(forge, caFile, callback).check();
  } catch (error) {
    if (!isFault(error)) throw error;
    const { howTo } = await openForgeSetup(forge, caFile);
    return fail(error.message, `Compare forges.${forge.name}.oauth with the application. ${howTo.addSignIn(callback)}`);
  }
  if (![...operators.values()].some(({ accounts }) => accounts.has(forge.name))) {
    return warn("No operator has an account on this forge, so nobody can sign in with it.", "Add one under operators.");
  }
  return ok(`Operators can sign in to the board. The forge sends them back to ${callback}.`);
}
