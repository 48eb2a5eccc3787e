// Who did something, as records name them.

/** Whoever holds `server.token`. An operator's name has no space, so it cannot be this. */
export const ADMINISTRATOR = "the administrator";

/** Tells an operator's token from `server.token`, and lets a secret scanner find one. */
export const OPERATOR_TOKEN_PREFIX = "forgehand_op_";

/** With `byAdministrator`, the administrator acted in the operator's name, and nothing shows that the operator did. */
export type Actor = { operator: string; byAdministrator?: boolean };

export const actorName = ({ operator, byAdministrator }: Actor) =>
  byAdministrator ? `${operator} (with the administrator's token)` : operator;
