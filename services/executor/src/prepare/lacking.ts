import type { Lacking } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { Job } from "../job/job.ts";

const MAX_NAMED = 30;
const MAX_PATH_LENGTH = 300;
const MAX_WHY_LENGTH = 600;

/** What a checkout lacks, fit for the prompt and the issue: short, and free of secrets. */
export function tidyLacking({ clean }: Pick<Job, "clean">, all: Lacking[]): Lacking[] {
  const named = all
    .slice(0, MAX_NAMED)
    .map(({ path, why }) => ({ path: cut(clean(path), MAX_PATH_LENGTH), why: cut(clean(why), MAX_WHY_LENGTH) }));
  const last = named.at(-1);
  if (last && all.length > MAX_NAMED) last.why += ` (${all.length - MAX_NAMED} more are lacking too)`;
  return named;
}
