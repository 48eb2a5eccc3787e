// What the adapters share for `init` and `doctor`, where a person is waiting for the answer.
import { z } from "zod";
import { explain, Fault, isFault, networkFailure } from "@forgehand/shared/fault";
import type { Backoff } from "@forgehand/queue";
import type { Forge } from "./forge.ts";
import type { NamedRoutes } from "./routes.ts";

const NOT_TLS = /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/;
const ISSUES_OFF = "The repository's own issues are switched off. Switch them on in its settings.";
const TEST_STATUS = { state: "success", context: "forgehand/doctor", description: "A test of the webhook" };

const hook = z.object({ id: z.number(), config: z.object({ url: z.string().optional() }) });

/** Sets off a webhook. The route that tests a hook is for administrators only. */
export const postTestStatus = ({ write }: NamedRoutes, commit: string) =>
  write("POST", `/statuses/${commit}`, TEST_STATUS);

export const hooksTo = async ({ list }: NamedRoutes, target: string) =>
  (await list("/hooks", {}, hook)).filter(({ config }) => config.url === target);

export async function inspectRepository(forge: Forge, repo: string, hasIssues: (fullName: string) => Promise<boolean>) {
  const facts = await forge.findRepositoryByName(repo);
  if (!facts) return null;
  const obstacle = facts.obstacle ?? ((await hasIssues(facts.fullName)) ? null : ISSUES_OFF);
  return { ...facts, obstacle, git: await forge.repository(facts).git() };
}

/** For a `catch`: gives a refusal the remedy of using an administrator's token. */
export const needsAdmin =
  (remedy: string) =>
  (error: unknown): never => {
    if (!isFault(error, "forge_refused", "forge_not_found", "forge_bad_token")) throw error;
    throw new Fault("forge_refused", error.message, { remedy });
  };

/** A back-off that never waits. It throws `refused` when the forge refuses the credentials. */
export function neverPause(refused: Fault): Backoff {
  return {
    admit: async () => async () => {},
    async failed(_trouble, { urgent }) {
      if (urgent) throw refused;
      return 0;
    },
  };
}

export function unreachable(url: string, error: unknown): Fault {
  const cause = isFault(error) ? error.cause : null;
  const { code, isUntrusted, isProxyFailure } = networkFailure(cause);
  if (isProxyFailure) {
    return new Fault("forge_unavailable", `${url} cannot be reached: ${explain(cause)}.`, {
      remedy: "Correct the proxy's variables. If the forge needs no proxy, list its host in NO_PROXY.",
    });
  }
  if (NOT_TLS.test(code)) {
    return new Fault("forge_unavailable", `What answers at ${url} does not speak TLS.`, {
      remedy: `If the forge serves plain HTTP there, use ${url.replace("https:", "http:")}.`,
    });
  }
  if (isUntrusted) {
    return new Fault("forge_untrusted", `The certificate of ${url} is not trusted (${explain(cause)}).`, {
      remedy: "If a private CA signed it, give that CA's certificate: --ca-file for init, caFile in the configuration.",
    });
  }
  const why = cause ? `${url} did not answer (${explain(cause).trim()}).` : explain(error);
  return new Fault("forge_unavailable", why, {
    remedy:
      "Check the address, with its scheme and port, and that the forge is running and can be reached from here. If that takes a proxy, set HTTPS_PROXY.",
  });
}
