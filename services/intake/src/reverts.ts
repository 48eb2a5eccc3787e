// Telling from a commit's or a pull request's words what it reverts.

export type Revertible = { number: number; title: string | null; commit: string | null; commits: string[] };

/** A commit of the base branch, or a merged pull request with its `number`. `text` begins with the subject or title. */
export type Landed = { commit: string; text: string; number?: number };

/** As `git revert` and the forges' own buttons write it. */
export const commitsRevertedIn = (text: string) =>
  [...text.matchAll(/\bThis reverts commit ([\da-f]{7,64})\b/gi)].map(([, id = ""]) => id.toLowerCase());

/** `Reverts owner/name#12`, as GitHub writes it, `Revert #12`, or the revert of a squash: `Revert "Title (#12)"`. */
function pullsRevertedIn(text: string, fullName: string): number[] {
  const named = [...text.matchAll(/^(?:This )?reverts?:? (?:PR |pull request )?([\w./-]{1,200})?#(\d{1,9})\b/gim)]
    .filter(([, repository = fullName]) => repository.toLowerCase() === fullName.toLowerCase())
    .map((match) => match[2]);
  return [...named, /\(#(\d{1,9})\)$/.exec(quotedTitle(text) ?? "")?.[1]].flatMap((number) => Number(number) || []);
}

/** The revert of a revert brings the change back. */
function quotedTitle(text: string): string | null {
  const [subject = ""] = text.split("\n", 1);
  if (!subject.startsWith('Revert "') || subject.startsWith('Revert "Revert "')) return null;
  return subject.slice('Revert "'.length, subject.lastIndexOf('"'));
}

/** A title counts only where nothing more exact is named, and only one merge has it. */
export function revertedBy<Merge extends Revertible>(landed: Landed, merges: Merge[], fullName: string): Merge[] {
  const [commits, numbers] = [commitsRevertedIn(landed.text), pullsRevertedIn(landed.text, fullName)];
  const title = commits.length + numbers.length === 0 ? quotedTitle(landed.text) : null;
  if (commits.length + numbers.length === 0 && !title) return [];

  const others = merges.filter(({ commit, number }) => commit !== landed.commit && number !== landed.number);
  if (title) {
    const titled = others.filter((merge) => merge.title === title && merge.number < (landed.number ?? 0));
    return titled.length === 1 ? titled : [];
  }
  const isNamed = (id: string | null) => commits.some((start) => id?.startsWith(start));
  return others.filter((merge) => numbers.includes(merge.number) || [merge.commit, ...merge.commits].some(isNamed));
}
