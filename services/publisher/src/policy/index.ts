import type { Scope, Violation } from "@forgehand/shared/domain";
import { isFault } from "@forgehand/shared/fault";
import { changedAmong, compileGlobs, createCommitCleaner, listCommits, type Range } from "@forgehand/git";
import { createRedactor, createSecretFinder, cut } from "@forgehand/shared/text";
import { bearingOn } from "./bearing.ts";
import { type Change, changesOf, type Entry, entriesOf, isFileChange, MAX_CHANGES, tooManyChanges } from "./changes.ts";
import { checkContent } from "./content.ts";
import type { LfsObjects } from "./lfs.ts";
import { checkLinks, protectedByLinks } from "./links.ts";
import { CI_PATHS, type Protection, protectionOf } from "./protected.ts";

const MAX_VIOLATIONS = 100;
const MAX_PATH_SHOWN = 300;
const UNCLEAN = "has a closing keyword, a mention, a marker or a secret in its message or author";

/** `forkedAt` is the base of a range that builds on a fork's commits. */
export type Rules = { scope: Scope; protectedPaths: string[]; secrets: string[]; lfs: LfsObjects; forkedAt?: string };

/**
 * Why a range may not be pushed; empty when it may. Each commit is judged, so undoing a change does not excuse it.
 * `range.not` must name only commits that the forge has: they and their ancestors are trusted.
 */
export async function checkPolicy(cache: string, range: Range, rules: Rules): Promise<Violation[]> {
  try {
    const found = await findViolations(cache, range, rules);
    const paths = found.map(({ path }) => path);
    const isAllowed = await coveredBy(rules.scope.allowed, paths);
    const refused = found.filter(({ path, allowable }) => !allowable || !isAllowed(path));
    return forShowing(refused, rules.secrets);
  } catch (error) {
    if (!isFault(error, "too_large")) throw error;
    return [{ path: range.head.slice(0, 10), why: `cannot be checked, with ${error.message}`, allowable: false }];
  }
}

async function findViolations(cache: string, range: Range, rules: Rules): Promise<Violation[]> {
  const protection = protectionOf(rules.protectedPaths);
  const cleaner = createCommitCleaner(rules.secrets);
  const found: Violation[][] = [];
  let changes: Change[] = [];
  for (const commit of await listCommits(cache, range)) {
    if (!cleaner.isClean(commit)) found.push([{ path: commit.id.slice(0, 10), why: UNCLEAN, allowable: false }]);
    const own = await changesOf(cache, commit);
    changes = changes.concat(own);
    if (changes.length > MAX_CHANGES) throw tooManyChanges();
    found.push(await checkLinks(cache, commit, own, protection));
  }

  const findSecrets = createSecretFinder(rules.secrets);
  const bears = bearingOn(changes, findSecrets);
  const trees = await Promise.all(range.not.map((commit) => entriesOf(cache, commit, bears)));
  const paths = [...new Set(changes.filter(isFileChange).map(({ path }) => path))];
  return [
    await checkContent(cache, changes, trees.flat(), findSecrets, rules.lfs),
    await checkProtected(cache, paths, trees, protection),
    ...found,
    await checkForkedCi(cache, range, rules),
    await checkScope(paths, rules.scope.paths, "is outside the milestone's paths"),
    await checkScope(paths, rules.scope.rulePaths ?? null, "is outside the paths of `autoApprove`"),
  ].flat();
}

async function checkProtected(cache: string, paths: string[], trees: Entry[][], protection: Protection) {
  const refusing = (refused: Set<string>, why: string) => [...refused].map((path) => ({ path, why, allowable: true }));
  const found = [refusing(await protection.among(paths), "is protected")];
  for (const tree of trees)
    found.push(refusing(await protectedByLinks(cache, tree, paths, protection), "is where a protected link leads"));
  return found.flat();
}

/** A forge keeps its secrets from a fork's workflows. It would give them to the same files on a branch of its own. */
async function checkForkedCi(cache: string, { head }: Range, { forkedAt }: Rules): Promise<Violation[]> {
  const paths = forkedAt ? await changedAmong(cache, { base: forkedAt, head }, CI_PATHS) : [];
  const why = "was changed in the fork, and would run with this repository's secrets";
  return paths.map((path) => ({ path, why, allowable: true }));
}

async function checkScope(paths: string[], globs: string[] | null, why: string): Promise<Violation[]> {
  if (!globs) return [];
  const isInScope = await coveredBy(globs, paths);
  return paths.filter((path) => !isInScope(path)).map((path) => ({ path, why, allowable: true }));
}

/** Globs that permit are matched with their letter case, unlike those that protect. */
async function coveredBy(globs: string[], paths: string[]): Promise<(path: string) => boolean> {
  const composed = (text: string) => text.normalize("NFC");
  const covered = await compileGlobs(globs.map(composed)).covered(paths.map(composed));
  return (path) => covered.has(composed(path));
}

/** One line a path, with no secret in it. What cannot be allowed comes first, so the cut never hides it. */
function forShowing(violations: Violation[], secrets: string[]): Violation[] {
  const redact = createRedactor(secrets);
  const findSecrets = createSecretFinder(secrets);
  const byPath = new Map<string, Violation>();
  for (const violation of violations.toSorted((one, other) => Number(one.allowable) - Number(other.allowable)))
    if (!byPath.has(violation.path)) byPath.set(violation.path, violation);

  return [...byPath.values()].slice(0, MAX_VIOLATIONS).map((violation) => {
    const path = redact(violation.path);
    const shown = findSecrets(Buffer.from(path)).length > 0 ? "[redacted]" : path;
    return { ...violation, path: cut(shown, MAX_PATH_SHOWN, { mark: "" }) };
  });
}
