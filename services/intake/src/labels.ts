import { z } from "zod";
import { type Entry, sameLabel } from "@forgehand/forges";
import { authorOf, type People } from "./timeline.ts";

/** By id. `renamedAt` is when a poll found that the name had changed. */
const KnownLabels = z.record(z.string(), z.object({ name: z.string(), renamedAt: z.string().optional() }));
type KnownLabels = z.infer<typeof KnownLabels>;

export const knownLabels = (stored: unknown) => KnownLabels.parse(stored ?? {});

export function withRenames(known: KnownLabels, labels: { id: string; name: string }[], now: Date): KnownLabels {
  return Object.fromEntries(
    labels.map(({ id, name }) => {
      const last = known[id] ?? { name };
      return [id, sameLabel(last.name, name) ? last : { name, renamedAt: now.toISOString() }];
    }),
  );
}

/** Any writer can rename a label, and some forges then show the new name in old entries. */
function hadItsName({ labelId, label, at }: Extract<Entry, { label: string }>, known: KnownLabels): boolean {
  const last = labelId === undefined ? undefined : known[labelId];
  return !last || (sameLabel(last.name, label) && (!last.renamedAt || new Date(at) > new Date(last.renamedAt)));
}

/** In lower case. Whoever put a label on last answers for it, so one that an operator took off does not come back as theirs. */
export function labelsByOperators(
  labels: string[],
  timeline: Entry[],
  people: People,
  known: KnownLabels = {},
): string[] {
  const isByOperator = (label: string) => {
    const last = timeline.findLast(
      (entry) => (entry.kind === "labelled" || entry.kind === "unlabelled") && sameLabel(entry.label, label),
    );
    return last?.kind === "labelled" && authorOf(last, people) !== null && hadItsName(last, known);
  };
  return labels
    .filter(isByOperator)
    .map((label) => label.toLowerCase())
    .sort();
}
