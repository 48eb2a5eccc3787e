import { fold } from "./protected.ts";

/** Finds the paths that are at or below a folded name, without a look at the others. Every path is below "". */
export function indexPaths(paths: string[]): (folded: string) => string[] {
  const sorted = paths.map((path) => ({ path, key: `${fold(path)}/` }));
  sorted.sort((one, other) => Number(one.key > other.key) - Number(one.key < other.key));

  function firstFrom(key: string): number {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((sorted[middle]?.key ?? key) < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
  // "0" is the character after "/".
  return (folded) =>
    folded === "" ? paths : sorted.slice(firstFrom(`${folded}/`), firstFrom(`${folded}0`)).map(({ path }) => path);
}
