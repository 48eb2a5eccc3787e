import { z } from "zod";

/** What the gateway lets a run do while it lives. A run of the checks has no agent, and so no model. */
export const Grant = z.object({
  runId: z.string(),
  project: z.string(),
  agent: z.string().nullable(),
  hosts: z.array(z.string()),
  /** The package sources that the VM is set up with. Unlike `hosts`, their names may have any address. */
  sources: z.array(z.string()).optional(),
  /** Names the configuration that the run began with. */
  configDigest: z.string().nullish(),
});
export type Grant = z.infer<typeof Grant>;
