import { readFileAt } from "@forgehand/git";
import { cut } from "@forgehand/shared/text";
import { parse } from "yaml";
import { z } from "zod";
import { type Commit, type Entry, listFolders } from "./files.ts";

const TEMPLATE = "pull_request_template";
/** In order of preference. */
const EXTENSIONS = [".md", ".yaml", ".yml", ".markdown", ".txt", ""];
const MAX_LENGTH = 20_000;
const MAX_FORM_LENGTH = 100_000;
const FRONT_MATTER = /^---+\n([\s\S]*?)\n---+(?:\n|$)/;

const text = z.coerce.string().nullish();
const option = z.union([z.object({ label: text }).transform(({ label }) => label), text]);
const Field = z.object({
  type: z.string(),
  attributes: z.object({ label: text, description: text, value: text, options: option.array().default([]) }),
});
const Form = z.object({ body: Field.array() });

function parseYaml(source: string): unknown {
  try {
    return parse(source, { logLevel: "error" });
  } catch {
    return null;
  }
}

/** What a form says to its writer becomes a comment, as in a Markdown template. */
const hint = (words: string | null | undefined) => words && `<!-- ${words.trim().replaceAll("-->", "->")} -->`;

function fieldAsMarkdown({ type, attributes }: z.infer<typeof Field>) {
  const { label, description, value, options } = attributes;
  if (type === "markdown") return [hint(value)];
  const choices =
    type === "checkboxes"
      ? options.map((each) => `- [ ] ${each}`).join("\n")
      : options.length > 0 && hint(`Choose from: ${options.join(", ")}`);
  return [label && `### ${label}`, hint(description), choices, value];
}

function formAsMarkdown(source: string): string {
  const fields = Form.safeParse(parseYaml(source)).data?.body ?? [];
  return fields.flatMap(fieldAsMarkdown).filter(Boolean).join("\n\n");
}

/** A template may also begin with a rule, so only a mapping counts. */
function withoutFrontMatter(source: string): string {
  const [whole = "", settings = ""] = FRONT_MATTER.exec(source) ?? [];
  return z.looseObject({}).safeParse(parseYaml(settings)).success ? source.slice(whole.length) : source;
}

const named = (entries: Entry[], stem: string) =>
  EXTENSIONS.flatMap((extension) => entries.filter(({ name, isFolder }) => !isFolder && name === stem + extension));

/** GitHub picks from a folder of templates only when a link names one, so several with no default give none. */
async function defaultsIn(at: Commit, folder: Entry): Promise<Entry[]> {
  const files = (await listFolders(at, [`${folder.path}/`])).filter(({ isFolder }) => !isFolder);
  return files.length === 1 ? files : [...named(files, "default"), ...named(files, TEMPLATE)];
}

async function firstReadable({ cache, commit }: Commit, files: Entry[]): Promise<string | null> {
  for (const { path, name } of files) {
    const stored = (await readFileAt(cache, commit, path)) ?? "";
    const source = cut(stored, MAX_FORM_LENGTH)
      .replace(/^\uFEFF/, "")
      .replaceAll("\r\n", "\n");
    const markdown = /\.ya?ml$/.test(name) ? formAsMarkdown(source) : withoutFrontMatter(source);
    if (markdown.trim()) return cut(markdown, MAX_LENGTH);
  }
  return null;
}

/** The first template among `entries`, as Markdown. An empty file or a broken form is passed over. */
export async function findTemplate(at: Commit, entries: Entry[]): Promise<string | null> {
  const files = named(entries, TEMPLATE);
  const folders = entries.map(({ folder }) => folder);
  files.sort((one, other) => folders.indexOf(one.folder) - folders.indexOf(other.folder));
  const choice = entries.find(({ name, isFolder }) => isFolder && name === TEMPLATE);
  return firstReadable(at, choice ? [...files, ...(await defaultsIn(at, choice))] : files);
}
