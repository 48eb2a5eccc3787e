import { type Entry, sameLabel } from "@forgehand/forges";
import { authorOf, type People } from "./timeline.ts";

/** In lower case. Whoever put a label on last answers for it, so one that an operator took off does not come back as theirs. */
export function labelsByOperators(labels: string[], timeline: Entry[], people: People): string[] {
  const isByOperator = (label: string) => {
    const last = timeline.findLast(
      (entry) => (entry.kind === "labelled" || entry.kind === "unlabelled") && sameLabel(entry.label, label),
    );
    return last?.kind === "labelled" && authorOf(last, people) !== null;
  };
  return labels
    .filter(isByOperator)
    .map((label) => label.toLowerCase())
    .sort();
}
