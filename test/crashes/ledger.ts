/** The kills that points are still owed. All lives share it, so that none repeats another's. */
export function openLedger(listed) {
  const owed = new Map(listed.map((name) => [name, ["before", "after"]]));
  const unlisted = new Set();
  return {
    /** The side on which to kill at this point now, if any. What is killed before is tried again, and then killed after. */
    claim(name) {
      if (!owed.has(name)) unlisted.add(name);
      return owed.get(name)?.shift();
    },
    gaps: () => ({
      owed: [...owed].flatMap(([name, sides]) => sides.map((side) => `${side} ${name}`)),
      unlisted: [...unlisted],
    }),
  };
}
