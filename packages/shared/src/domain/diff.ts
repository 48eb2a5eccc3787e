import { z } from "zod";

export const FileDiff = z.object({
  path: z.string(),
  renamedFrom: z.string().nullable(),
  lines: z.object({ added: z.int(), removed: z.int() }).nullable().describe("Null for a binary or very large file"),
  patch: z.string().nullable().describe("Git's own, without the lines that name the file. Null if it is too large"),
});
export type FileDiff = z.infer<typeof FileDiff>;

/** What the commits from `base` to `head` change, taken together. */
export const Diff = z.object({
  base: z.string(),
  head: z.string(),
  files: FileDiff.array(),
  moreFiles: z.int().describe("How many changed files are not listed"),
});
export type Diff = z.infer<typeof Diff>;
