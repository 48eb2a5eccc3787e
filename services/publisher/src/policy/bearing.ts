import type { FindSecrets } from "@forgehand/shared/text";
import { type Change, type Entry, MODE } from "./changes.ts";

/**
 * Picks the entries of the forge's trees that the changes are judged against: links, submodules, and files that share a
 * path or their content with a change. The policy's memory then follows the change's size, and not the repository's.
 */
export function bearingOn(changes: Change[], findSecrets: FindSecrets): (entry: Entry) => boolean {
  // A secret in a name is excused by any name that has it already.
  if (changes.some(({ rawPath }) => findSecrets(Buffer.from(rawPath, "latin1")).length > 0)) return () => true;
  const ids = new Set(changes.map(({ id }) => id));
  const paths = new Set(changes.map(({ rawPath }) => rawPath));
  return ({ mode, id, rawPath }) => mode === MODE.link || mode === MODE.submodule || ids.has(id) || paths.has(rawPath);
}
