// What a new project takes from those that the file has already.
import { isDeepStrictEqual } from "node:util";
import type { ProjectEntry } from "./add-project.ts";
import { parseYaml } from "./parse-yaml.ts";
import { isMapping, valueAt } from "./tree.ts";

/** How a team works, in whichever repository. */
const OF_THE_TEAM = [
  "reviewer",
  "roles",
  "chat",
  "outsideReviewers",
  "gates",
  "planReview",
  "minConfidence",
  "limits",
  "commits",
  "protectedPaths",
];
/** In one project, these may be about its repository alone. */
const OF_SEVERAL = ["instructions", "instructionsFile"];
/** These give a repository's code secrets or hosts, which is for a person to decide. */
const GRANTING = ["env", "network"];

type Written = Record<string, unknown>;

/** `settings` are as they are written, so a variable stays a variable. `withheld` are shared too, but are not to be copied. */
export function sharedSettings(file: string, text: string): { settings: ProjectEntry; withheld: string[] } {
  const section = valueAt(parseYaml(file, text).data, ["projects"]);
  const projects = isMapping(section) ? Object.values(section).filter(isMapping) : [];
  const shared = Object.entries(commonTo(projects));
  const copied = projects.length > 1 ? [...OF_THE_TEAM, ...OF_SEVERAL] : OF_THE_TEAM;
  return {
    // The parser gives only strings, nulls, lists and mappings.
    settings: Object.fromEntries(shared.filter(([key]) => copied.includes(key))) as ProjectEntry,
    withheld: shared.flatMap(([key]) => (GRANTING.includes(key) ? key : [])),
  };
}

/** Mappings are compared key by key, as they are inherited. */
function commonTo([first = {}, ...others]: Written[]): Written {
  const common = Object.entries(first).flatMap(([key, value]): [string, unknown][] => {
    const values = [value, ...others.map((other) => other[key])];
    if (values.every((each) => isDeepStrictEqual(each, value))) return [[key, value]];
    const part = values.every(isMapping) ? commonTo(values) : {};
    return Object.keys(part).length > 0 ? [[key, part]] : [];
  });
  return Object.fromEntries(common);
}
