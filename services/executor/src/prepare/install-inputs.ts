import { emptyTreeFor, gitBytes } from "@forgehand/git";
import { braceExpand } from "minimatch";

const MAX_ALTERNATIVES = 100;

/** The mode, id and path of each file of the commit that a glob matches, or that lies in a folder which one does. */
export async function listInputs(gitDir: string, commit: string, globs: string[]): Promise<string> {
  const pathspecs = globs
    .flatMap((glob) => braceExpand(glob).slice(0, MAX_ALTERNATIVES))
    .map((glob) => glob.replace(/^\.?\//, "").replace(/\/$/, ""))
    .map((glob) => (glob === "." || glob === "" ? "**" : glob))
    .flatMap((glob) => [`:(glob)${glob}`, `:(glob)${glob}/**`]);
  if (pathspecs.length === 0) return "";
  const args = ["diff-tree", "-r", "-z", emptyTreeFor(commit), commit, "--", ...pathspecs];
  return (await gitBytes(gitDir, args)).toString("latin1");
}
