// Who did something, as records name them.
import { z } from "zod";

/** Whoever holds `server.token`, or can reach the database. */
export const ADMINISTRATOR = "the administrator";

/** Tells an operator's token from `server.token`, and lets a secret scanner find one. */
export const OPERATOR_TOKEN_PREFIX = "forgehand_op_";

export const Actor = z.object({
  operator: z.string(),
  /** The administrator acted in the operator's name, and nothing shows that the operator did. */
  byAdministrator: z.boolean().optional(),
});
export type Actor = z.infer<typeof Actor>;

/** What follows an operator's name or deed, if it was not they who did it. */
export const withWhoseToken = ({ byAdministrator }: Pick<Actor, "byAdministrator">) =>
  byAdministrator ? " with the administrator's token" : "";

/** An actor, as it follows "by". */
export const actorName = (actor: Actor) => actor.operator + withWhoseToken(actor);
