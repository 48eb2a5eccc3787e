import { setImmediate } from "node:timers/promises";
import { createContext, Script } from "node:vm";
import { Fault } from "@forgehand/shared/fault";
import { Minimatch } from "minimatch";

const OPTIONS = { dot: true, nonegate: true, nocomment: true, noext: true, platform: "linux" } as const;
const PATHS_AT_ONCE = 100;
const DEADLINE_MS = 500;

const runner = new Script("work()");
const context = createContext({ work: null });

/** A glob becomes a regular expression, which can backtrack for ever. Only a script's timeout can interrupt one. */
function withDeadline<T>(work: () => T, isLastTry = false): T {
  context.work = work;
  try {
    return runner.runInContext(context, { timeout: DEADLINE_MS }) as T;
  } catch (cause) {
    // The deadline is by the wall clock, so a stalled machine can miss it too.
    if (!isLastTry) return withDeadline(work, true);
    throw new Fault("too_large", "globs that are too complex to match", { cause });
  }
}

/** For a name that is no path, such as a branch's: a match of its start is not enough. Throws `too_large`. */
export const matchesGlob = (glob: string, name: string) => withDeadline(() => new Minimatch(glob, OPTIONS).match(name));

/** Takes names in the form that the globs were given in. Both throw `too_large`. */
export type Globs = {
  /** The paths that match, or lie in a folder that does. */
  covered(paths: string[]): Promise<Set<string>>;
  /** Whether a glob names this folder on the way to what it matches. One that starts with `**` names none. */
  leadThrough(folder: string): boolean;
};

export function compileGlobs(globs: string[]): Globs {
  // The slash that ends `deploy/` is dropped, so that a file or a link of that name is covered too.
  const patterns = globs
    .map((glob) => glob.replace(/^\.?\//, "").replace(/\/$/, ""))
    .map((it) => (it === "." ? "**" : it));
  const matchers = withDeadline(() =>
    patterns.flatMap((pattern) => [pattern, `${pattern}/**`]).map((pattern) => new Minimatch(pattern, OPTIONS)),
  );
  const anchored = matchers.filter(({ pattern }) => !pattern.startsWith("**"));
  // A name such as `app/[id].tsx` also stands for itself.
  const covers = (path: string) =>
    patterns.some((pattern) => `${path}/`.startsWith(`${pattern}/`)) || matchers.some((glob) => glob.match(path));
  return {
    async covered(paths) {
      const covered = new Set<string>();
      for (let from = 0; from < paths.length; from += PATHS_AT_ONCE) {
        for (const path of withDeadline(() => paths.slice(from, from + PATHS_AT_ONCE).filter(covers)))
          covered.add(path);
        // Leases are renewed on this same thread.
        await setImmediate();
      }
      return covered;
    },
    leadThrough: (folder) => withDeadline(() => anchored.some((glob) => glob.match(folder, true))),
  };
}
