import { randomUUID } from "node:crypto";
import { type ForgeConfig, ok, type ServerConfig, skip, type Verdict, warn } from "@forgehand/config";
import { explain, isFault } from "@forgehand/shared/fault";
import type { Delivery, ForgeSetup } from "@forgehand/forges";
import { git } from "@forgehand/git";
import { waitUntil } from "@forgehand/system";
import type { Usable } from "./repository.ts";
import { matchFormat, transfer, withScratch } from "./scratch-repository.ts";

const [NAME, EMAIL] = ["Forgehand", "forgehand@example.invalid"];

/** `deliveries` grows as they arrive, and is null when they cannot be watched. `misses` are errors that may have lost some. */
export type DeliveryWatch = { server: ServerConfig; deliveries: Delivery[] | null; misses: unknown[]; waitMs: number };

export const webhookTarget = (server: Pick<ServerConfig, "publicUrl">, forge: string) =>
  `${server.publicUrl}/webhooks/${forge}`;

/** Sets off a delivery about an empty commit that is in no history, so that there is nothing for CI to run. */
function provoke(forge: ForgeSetup, repo: Usable): Promise<string> {
  return withScratch(async (gitDir) => {
    await matchFormat(gitDir, repo.git, repo.base);
    const ref = `refs/forgehand/doctor-${randomUUID()}`;
    const env = {
      GIT_AUTHOR_NAME: NAME,
      GIT_AUTHOR_EMAIL: EMAIL,
      GIT_COMMITTER_NAME: NAME,
      GIT_COMMITTER_EMAIL: EMAIL,
    };
    const commit = await git(gitDir, ["commit-tree", "-m", ref, await git(gitDir, ["mktree"])], { env });
    await transfer(gitDir, repo.git, ["push"], `${commit}:${ref}`);
    await forge.provokeWebhook(repo.fullName, commit).finally(() => transfer(gitDir, repo.git, ["push"], `:${ref}`));
    return commit;
  });
}

/** Polling does the same work a little later, so a webhook that does not arrive is only a warning. */
export async function judgeWebhook(
  config: ForgeConfig,
  forge: ForgeSetup,
  repo: Usable,
  watch: DeliveryWatch,
): Promise<Verdict> {
  const polling = `polls every ${config.pollMs / 1_000} s`;
  if (!config.webhookSecret) return ok(`There is no webhookSecret, so Forgehand only ${polling}.`);
  const { deliveries, misses, server, waitMs } = watch;
  if (!deliveries) return skip("Not tried, since neither the server's port nor the database can be used.");

  const target = webhookTarget(server, config.name);
  const before = deliveries.length;
  const commit = await provoke(forge, repo).catch((error: unknown) => {
    if (isFault(error, "forge_refused", "forge_not_found")) return error;
    throw error;
  });
  if (typeof commit !== "string") {
    return {
      ...skip(`Not tried, since the bot may not set off a test delivery. ${commit.message}`),
      remedy: `Work does not need that right. To try the webhook, comment on an issue, and see in the webhook's Recent Deliveries that ${target} accepted it.`,
    };
  }
  const came = (wanted: string | null) =>
    deliveries.slice(before).some((it) => it.forge === config.name && it.commit === wanted);
  if (await waitUntil(() => came(commit), waitMs)) return ok("A test delivery arrived, correctly signed.");

  const addIt = forge.howTo.addWebhook(repo.fullName, target);
  if (came(null)) {
    return warn(
      `A delivery arrived with the wrong signature. Until that is mended, Forgehand only ${polling}.`,
      `Delete the webhook, and add it again. ${addIt}`,
    );
  }
  if (misses.length > 0) {
    return {
      ...skip(`Not known, since the database, which passes deliveries on, could not be heard: ${explain(misses[0])}`),
      remedy: "Run it again.",
    };
  }
  return warn(
    `No test delivery arrived in ${waitMs / 1_000} s. Until one does, Forgehand only ${polling}.`,
    `${forge.howTo.allowWebhooks(target)} The forge must be able to reach ${target}, and Forgehand listens on ${server.host}:${server.port}. Is there no webhook yet? ${addIt}`,
  );
}
