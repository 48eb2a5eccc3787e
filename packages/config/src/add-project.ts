import { isMap, isScalar, stringify } from "yaml";
import { Fault } from "@forgehand/shared/fault";
import { parseSource } from "./parse-yaml.ts";

/** Values are as the file is to hold them, so `${NAME}` in one names a variable. */
export type ProjectEntry = Record<string, Value>;
type Value = string | null | string[] | { [key: string]: Value };

/** One line of YAML that is safe both after a key and inside brackets. */
export function yamlValue(value: Value): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return `[${value.map(yamlValue).join(", ")}]`;
  if (typeof value !== "string") {
    const entries = Object.entries(value).map(([key, each]) => `${key}: ${yamlValue(each)}`);
    return `{ ${entries.join(", ")} }`;
  }
  const isPlain =
    /^[\w./][\w ./@=+-]*(:\/\/[\w.:/-]+)?$/.test(value) && stringify(value, { lineWidth: 0 }) === `${value}\n`;
  return isPlain ? value : JSON.stringify(value);
}

/** The keys that the file sets for every project. */
export function defaultedKeys(text: string): string[] {
  const defaults: unknown = parseSource(text).toJS()?.defaults;
  return Object.keys(defaults ?? {});
}

/** The file's text with one more project after the last. Every other character stays as it is. */
export function withProject(text: string, name: string, entry: ProjectEntry): string {
  const key = yamlValue(name);
  const settings = Object.entries(entry).map(([setting, value]) => `${setting}: ${yamlValue(value)}`);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const insert = (at: number, addition: string) => text.slice(0, at) + addition + text.slice(at);
  const inBraces = `${key}: { ${settings.join(", ")} }`;
  const asLines = (indent: string, inner = `${indent}  `) =>
    ["", `${indent}${key}:`, ...settings.map((setting) => inner + setting)].join(newline);

  const root = parseSource(text).contents;
  const section = isMap(root) ? root.items.find((pair) => isScalar(pair.key) && pair.key.value === "projects") : null;
  const projects = section?.value;
  if (isMap(projects)) {
    const last = projects.items.at(-1);
    if (!last) return insert(projects.range[0] + 1, ` ${inBraces} `);
    if (projects.flow && last.value) return insert(last.value.range[1], `, ${inBraces}`);
    const indent = indentAt(text, last.key.range[0]);
    return insert(endOfEntry(text, last.key.range[0], indent), asLines(indent, innerIndent(text, last.value)));
  }
  if (isMap(root) && !root.flow) {
    if (!section) return insert(text.trimEnd().length, `${newline}projects:${asLines("  ")}`);
    const isBlank = isScalar(projects) && projects.source === "";
    if (isBlank) return insert(endOfEntry(text, section.key.range[0], ""), asLines("  "));
  }
  throw new Fault("bad_config", "The configuration's projects are not written in a way that can be added to.", {
    remedy: "Add the project with an editor.",
  });
}

function indentAt(text: string, offset: number): string {
  return " ".repeat(offset - text.lastIndexOf("\n", offset) - 1);
}

function innerIndent(text: string, project: unknown): string | undefined {
  const first = isMap(project) && !project.flow ? project.items[0]?.key : null;
  return isScalar(first) && first.range ? indentAt(text, first.range[0]) : undefined;
}

/** The end of the entry's last line. A comment belongs to it when it is indented further than its name. */
function endOfEntry(text: string, start: number, indent: string): number {
  let end = start;
  for (const { 0: line, index } of text.slice(start).matchAll(/[^\r\n]+/g)) {
    if (index === 0 || (line.startsWith(`${indent} `) && line.trim()) || /^\s*[}\]]/.test(line)) {
      end = start + index + line.length;
    } else if (!/^\s*(#|$)/.test(line)) break;
  }
  return end;
}
