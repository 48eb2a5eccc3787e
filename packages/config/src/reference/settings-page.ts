import type { Kinds } from "../kind.ts";
import { schedule } from "../schedules.ts";
import { familiesOf, settingsSchema } from "../schema.ts";
import { ANY_FOLDER, descriptionOf, familyKeys, isSchema, type Key, keysOf, toJsonSchema } from "./describe.ts";

const INTRODUCTION = `<!-- Written by \`npm run generate\`, from the descriptions in the settings' schemas. Change those. -->

# Settings

Every key of \`forgehand.yaml\`. A meaning that starts with the names of kinds is for those kinds only.
[Configuration](configuration.md) explains values, variables, defaults and secrets.
`;

/** The reference page: a table for the top level, and one for each section of named entries. */
export function settingsPage(kinds: Kinds): string {
  const top = keysOf(toJsonSchema(settingsSchema(ANY_FOLDER, kinds)));
  const project = top.find(({ name }) => name === "projects")?.schema.additionalProperties;
  return [
    INTRODUCTION,
    table("Top level", top),
    ...Object.entries(familiesOf(kinds)).map(([name, family]) => table(`\`${name}.<name>\``, familyKeys(family))),
    table("`projects.<name>`", isSchema(project) ? keysOf(project) : []),
    table("`projects.<name>.schedules.<name>`", keysOf(toJsonSchema(schedule))),
  ].join("\n");
}

function table(heading: string, keys: Key[]): string {
  return [`## ${heading}`, "", "| Key | Default | Meaning |", "| --- | --- | --- |", ...keys.flatMap(rows), ""].join(
    "\n",
  );
}

function rows(key: Key): string[] {
  const whenUnset = key.isRequired ? "Required" : key.schema.whenUnset;
  // The keys of `defaults` are in the table of projects.
  const inner = key.name === "defaults" ? [] : keysOf(key.schema);
  return [
    `| \`${key.name}\` | ${typeof whenUnset === "string" ? whenUnset : ""} | ${descriptionOf(key)} |`,
    ...inner.flatMap((each) => rows({ ...each, name: `${key.name}.${each.name}`, kinds: key.kinds })),
  ];
}
