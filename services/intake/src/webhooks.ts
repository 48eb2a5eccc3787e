import type { ForgeConfig } from "@forgehand/config";
import { explain, isFault } from "@forgehand/shared/fault";
import { announceDelivery, type Forges, sameLabel, type WebhookHint } from "@forgehand/forges";
import type { Context } from "@forgehand/queue";
import { addHints, type Hint, projectOf, type Tx } from "@forgehand/db";
import type { FastifyPluginAsync } from "fastify";
import { drain } from "./drain.ts";
import { hintsFor, wakeSyncs } from "./hints.ts";
import { lookForReverts } from "./merges.ts";
import { hintsForBase, hintsForCommit } from "./unlisted-changes.ts";

const MAX_DELIVERY_BYTES = 25 * 1024 * 1024;

function concernedBy(tx: Tx, repositoryId: number, hint: WebhookHint, label: string): Promise<Hint[]> {
  if (hint.kind === "commit") return hintsForCommit(tx, repositoryId, hint.commit);
  if (hint.kind === "branch") return hintsForBase(tx, repositoryId, hint.branch);
  // Who the bot is would take a request to the forge. The sync finds out.
  return hintsFor(
    tx,
    repositoryId,
    [hint],
    ({ assignees, labels, mentions }) =>
      assignees.length > 0 || mentions !== undefined || labels.some((name) => sameLabel(name, label)),
  );
}

// A repository that has no row yet needs no hint: its first poll, still to come, lists everything.
async function storeHint(context: Context, { name: forge, label }: ForgeConfig, hint: WebhookHint): Promise<void> {
  const { db, config } = context;
  const repository = await db.repository.findUnique({ where: { forge_remoteId: { forge, remoteId: hint.remoteId } } });
  if (!repository || !projectOf(config, repository)) return;
  const hints = await concernedBy(db, repository.id, hint, label);
  await addHints(db, hints);
  wakeSyncs(context, repository, hints, "webhook");
  if (hint.kind === "branch") await lookForReverts(context, repository, hint.branch);
}

export function webhookRoutes(context: Context, forges: Forges): FastifyPluginAsync {
  return async (app) => {
    // The signature is over the bytes, so nothing may parse them first.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));

    app.post<{ Params: { forge: string }; Body: Buffer | undefined }>(
      "/webhooks/:forge",
      { bodyLimit: MAX_DELIVERY_BYTES, onError: (request) => drain(request.raw) },
      async ({ params: { forge }, headers, body }, reply) => {
        if (!context.config.forges.has(forge)) {
          return reply.code(404).send({ error: "The address must end in the forge's name from the configuration." });
        }
        try {
          const hint = await forges(forge).readWebhook(headers, body ?? Buffer.alloc(0));
          if (hint) await storeHint(context, forges(forge).config, hint);
          await announceDelivery(context, forge, hint);
        } catch (error) {
          if (!isFault(error, "bad_signature", "bad_webhook")) throw error;
          context.log.warn({ forge }, `Refused a webhook. ${explain(error)}`);
          await announceDelivery(context, forge, "refused");
          return reply.code(error.code === "bad_signature" ? 401 : 400).send({ error: explain(error) });
        }
        return reply.code(202).send({ accepted: true });
      },
    );
  };
}
