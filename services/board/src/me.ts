import { errorSchema } from "@forgehand/shared/api";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { principalOf } from "./principal.ts";

const me = z.object({ operator: z.string().nullable().describe("Null for `server.token`.") });

export function serveMe(app: FastifyInstance): void {
  const response = { 200: me, "4xx": errorSchema };
  const schema = { operationId: "getMe", summary: "The operator behind the token or the sign-in", response };
  app.get("/me", { schema }, async (request) => {
    const principal = principalOf(request);
    return { operator: principal.kind === "operator" ? principal.name : null };
  });
}
