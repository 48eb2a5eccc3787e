import { z } from "zod";
import { actorSchema, operator } from "./parts.ts";

const vmSchema = z.object({
  name: z.string(),
  kind: z.string().describe("The runtime, as in the configuration"),
  slots: z.int(),
  running: z.int(),
  waiting: z.int(),
  blocked: z.object({ reason: z.string() }).nullable(),
  hostKey: z.string().nullable().describe("The fingerprint of the trusted SSH host key"),
});
const vmListSchema = z.object({ vms: z.array(vmSchema) }).meta({ id: "VmList" });

const params = z.object({ name: z.string().describe("A VM, or a project standing for its VM") });
const blockSchema = z.object({ reason: z.string().trim().min(1).max(2_000).optional(), operator }).nullish();
// Strict, because a misspelt `project` that was dropped would mean all of them.
const pauseSchema = z
  .strictObject({ project: z.string().nullish().describe("Left out for all of them"), operator })
  .nullish();

const command = {
  method: "POST",
  description: "200 once it is carried out. 202 if it is stored and still under way after 10 seconds.",
  response: { 200: vmListSchema, 202: vmListSchema },
};
// With `attachValidation` a bad body reaches the handler, which says what to send.
const withBody = { ...command, attachValidation: true };

export const vmRoutes = {
  listVms: { method: "GET", url: "/vms", summary: "The VMs", response: { 200: vmListSchema } },
  blockVm: { ...withBody, url: "/vms/:name/block", summary: "Let no run start on a VM", params, body: blockSchema },
  readyVm: { ...command, url: "/vms/:name/ready", summary: "Lift a VM's block", params, body: actorSchema },
  pause: { ...withBody, url: "/pause", summary: "Let no run start and no deadline pass", body: pauseSchema },
  unpause: { ...withBody, url: "/unpause", summary: "End a project's pause, or every pause", body: pauseSchema },
};
