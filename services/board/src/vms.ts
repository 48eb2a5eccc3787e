import { actorName, type VmCommand } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { awaitVmCommand, listVms, VM_COMMANDS_GROUP, addVmCommand, refuseIfAllPaused, vmNamed } from "@forgehand/db";
import type { FastifyInstance, FastifyReply } from "fastify";
import { actorOf } from "./operators.ts";
import { refusal, refuseOn } from "./refusal.ts";
import { serve } from "./serve.ts";

const COMMAND_WAIT_MS = 10_000;

/** VMs and pauses. The board only places the command: the vm service carries it out. */
export function serveVms(app: FastifyInstance, { config, db, queues }: Context): void {
  async function command(reply: FastifyReply, given: VmCommand, named: string | undefined) {
    const id = await addVmCommand(db, given, actorName(actorOf(config, reply.request, named)));
    queues.wake("vm", VM_COMMANDS_GROUP, given.type);
    const state = await awaitVmCommand(db, id, COMMAND_WAIT_MS);
    reply.code(state === "done" ? 200 : 202);
    return { vms: await listVms(db, config) };
  }

  function requireVm(name: string): string {
    const vm = vmNamed(config, name);
    if (vm) return vm;
    throw refusal(404, "There is no such VM or project. GET /api/vms lists the VMs.");
  }

  serve(app, "listVms", async () => ({ vms: await listVms(db, config) }));

  serve(app, "blockVm", async ({ params, body, validationError }, reply) => {
    const vm = requireVm(params.name);
    if (validationError) throw refusal(400, 'Send { "reason": "…" }, of at most 2,000 characters.');
    return command(reply, { type: "vm.block", vm, reason: body?.reason ?? "No reason was given" }, body?.operator);
  });

  serve(app, "readyVm", async ({ params, body }, reply) =>
    command(reply, { type: "vm.ready", vm: requireVm(params.name) }, body?.operator),
  );

  for (const type of ["pause", "unpause"] as const) {
    serve(app, type, async ({ body, validationError }, reply) => {
      const project = body?.project ?? null;
      if (validationError || (project !== null && !config.projects.has(project))) {
        throw refusal(400, 'Send { "project": "…" } with a configured project, or nothing for all of them.');
      }
      if (type === "unpause") await refuseIfAllPaused(db, project).catch(refuseOn("all_paused", 409));
      return command(reply, { type, project }, body?.operator);
    });
  }
}
