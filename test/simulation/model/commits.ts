// The commit graph. A commit `holds` the changes that its tree has, which outlive squashing and rebuilding.

/** `from` gives its changes, `parents` its history. Conflict markers and protected paths stay in a history. */
export function addCommit({ commits }, head, { from = [], parents = from, adds = [], touches = [], marked, ...facts }) {
  const sources = from.map((each) => commits.get(each));
  const history = parents.map((each) => commits.get(each));
  commits.set(head, {
    approvalRev: sources[0]?.approvalRev,
    milestone: sources[0]?.milestone,
    changed: true,
    place: commits.size,
    ...facts,
    holds: new Set([...sources.flatMap(({ holds }) => [...holds]), ...adds]),
    ancestors: new Set([head, ...history.flatMap(({ ancestors }) => [...ancestors])]),
    touched: [...new Set([...history.flatMap(({ touched }) => touched), ...touches])],
    marked: Boolean(marked) || history.some((each) => each.marked),
  });
  return head;
}

export const isAncestor = ({ commits }, older, newer) => commits.get(newer).ancestors.has(older);
export const holds = ({ commits }, head, change) => Boolean(head) && commits.get(head).holds.has(change);
export const holdsAll = (world, head, other) =>
  [...world.commits.get(other).holds].every((change) => holds(world, head, change));

/** A job on a person's pull request takes up whatever is on their branch, whoever made it and for what. */
export function adoptTheirCommits({ theirs, story, commits }) {
  if (!theirs || !story.approval) return;
  for (const head of commits.get(theirs.tip).ancestors) commits.get(head).approvalRev = story.approval.rev;
}

export const pullOf = ({ forge }, number) => forge.pulls.find((pull) => pull.number === number);
export const conflictsWithBase = (world, pull) => Boolean(pull.clash) && !holds(world, pull.tip, pull.clash);

/** The operators' phrases in some texts. */
export const phrasesIn = (texts) => texts.join("\n").match(/remark \d+ of many/g) ?? [];
