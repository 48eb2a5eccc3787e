import { kindOf } from "@forgehand/config";
import { readTemplate } from "@forgehand/forges/conventions";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import type { EffectOf } from "@forgehand/shared/domain";
import { fillTemplate } from "./fill-template.ts";
import type { Job } from "./job.ts";
import { cacheWith } from "./load-work.ts";

/** The template is the base commit's, so that the work cannot change what it is asked. */
export async function descriptionOf(job: Job, effect: EffectOf<"pull.publish">): Promise<string> {
  const { body, parts, work } = effect;
  if (!parts) return body;
  const at = { cache: await cacheWith(job, effect), commit: work.base };
  const pullRequestTemplate = await readTemplate(kindOf(FORGE_KINDS, job.forge.config), at);
  if (!pullRequestTemplate) return body;
  // Secrets go first, since quoting would break up one that has several lines.
  return [parts.lead, fillTemplate(pullRequestTemplate, job.redact(parts.summary)), "---", parts.record].join("\n\n");
}
