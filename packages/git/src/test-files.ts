// The test files that a change touches, and commits that have those files without the rest of the change.
import type { ChangedTests } from "@forgehand/shared/domain";
import { type Change, readChange, withFilesOf } from "./overlay.ts";

const GONE = "000000";

/** Counts a change's files by kind. Throws `too_large`. */
export async function changedTests(cache: string, change: Change, testPaths: string[]): Promise<ChangedTests> {
  const { matching: tests, others } = await readChange(cache, change, testPaths);
  const deleted = new Set(tests.filter(({ mode }) => mode === GONE).map(({ oldId }) => oldId));
  const written = tests.filter(({ mode, id, oldId }) => mode !== GONE && id !== oldId && !deleted.has(id));
  return { written: written.length, others };
}

/** `onto` with the test files as `change` left them. Throws `too_large`. */
export function withTestFiles(cache: string, onto: string, change: Change, testPaths: string[]): Promise<string> {
  return withFilesOf(cache, onto, { change, globs: testPaths, message: "Take the changed test files\n" });
}
