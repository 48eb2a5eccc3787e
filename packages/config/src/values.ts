import { isIP } from "node:net";
import { withoutBrackets } from "@forgehand/shared/addresses";
import { z } from "zod";

// Each message continues a sentence that starts with the setting's name. All scalars arrive as strings.
// Each `meta` is the JSON Schema for editors, which see YAML's own types, and a variable before it is filled in.

export const VARIABLE = String.raw`\$\{[A-Za-z_]\w*\}`;

/** Any scalar, exactly as it is written. */
export function verbatim(wanted: string) {
  return z.string({ error: wanted }).meta({ type: ["string", "number", "boolean"] });
}

/** A scalar that `read` turns into a value, or refuses with undefined. */
export function scalar<T>(wanted: string, read: (text: string) => T | undefined) {
  return verbatim(wanted).transform((text, context) => {
    const value = read(text.trim());
    if (value === undefined) context.addIssue({ code: "custom", message: wanted });
    return value ?? z.NEVER;
  });
}

export function text(wanted: string) {
  return scalar(wanted, (value) => value || undefined);
}

export function matching(pattern: RegExp, wanted: string) {
  return scalar(wanted, (value) => (pattern.test(value) ? value : undefined));
}

export function oneOf<const T extends string>(...choices: T[]) {
  return scalar(`must be ${choices.join(" or ")}.`, (value) =>
    choices.find((each) => each === value.toLowerCase()),
  ).meta({ type: "string", anyOf: [{ enum: choices }, { pattern: VARIABLE }] });
}

export function wholeNumber(min: number, max: number) {
  return scalar(`must be a whole number from ${min} to ${max}.`, (value) =>
    /^\+?\d+(\.0+)?$/.test(value) && Number(value) >= min && Number(value) <= max ? Number(value) : undefined,
  ).meta({ type: ["integer", "string"], minimum: min, maximum: max, pattern: VARIABLE });
}

export const fraction = scalar("must be a number from 0 to 1, such as 0.7.", (value) =>
  /^(?:\d+(?:\.\d+)?|\.\d+)$/.test(value) && Number(value) <= 1 ? Number(value) : undefined,
).meta({ type: ["number", "string"], minimum: 0, maximum: 1, pattern: VARIABLE });

export const money = scalar("must be an amount in US dollars, such as 20 or 2.50, of at most a billion.", (value) => {
  const amount = /^\$?(?:\d+(?:\.\d+)?|\.\d+)$/.test(value) ? Number(value.replace("$", "")) : 0;
  return amount > 0 && amount <= 1e9 ? amount : undefined;
}).meta({ type: ["number", "string"], exclusiveMinimum: 0 });

export const flag = scalar("must be true or false.", (value) => {
  if (/^(true|yes|on|1)$/i.test(value)) return true;
  return /^(false|no|off|0)$/i.test(value) ? false : undefined;
}).meta({ type: ["boolean", "string"], pattern: VARIABLE });

/** Without its trailing slash. Undefined unless it is http or https, with no login or query. */
export function toWebUrl(value: string): string | undefined {
  if (!/^https?:\/\/\S+$/i.test(value) || !URL.canParse(value)) return undefined;
  const url = new URL(value);
  if (url.username || url.password || url.search || url.hash) return undefined;
  return url.origin + url.pathname.replace(/(?<!\/)\/+$/, "");
}

export const webUrl = scalar(
  "must be a URL such as https://git.example.org, with no login or query in it.",
  toWebUrl,
).meta({ type: "string", pattern: `^https?://|${VARIABLE}` });

/** A list, or one item standing for a list of one. */
export function listOf<T extends z.ZodType>(item: T, wanted: string) {
  return z
    .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item, { error: wanted }))
    .meta({ type: ["array", "string", "number", "boolean"] });
}

/** A mapping with fixed keys. The message for an unknown key is the known ones, for `schemaMistakes` to choose from. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  const mapping = z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? known.join(" ")
        : `must hold "key: value" settings, such as ${known.slice(0, 3).join(", ")}.`,
  });
  return z.preprocess((value) => value ?? {}, mapping);
}

// These names go into URLs, paths and job names.
export const SAFE_NAME = {
  pattern: /^[A-Za-z0-9][\w.-]{0,62}$/,
  wanted: 'is not a usable name. Use up to 63 letters, digits, ".", "_" and "-", starting with a letter or digit.',
};

/** A mapping whose keys the user chooses. */
export function named<T extends z.ZodType>(name: { pattern: RegExp; wanted: string }, entry: T) {
  const mapping = z
    .record(z.string().regex(name.pattern), entry, {
      error: (issue) =>
        issue.code === "invalid_key" ? name.wanted : 'must hold "name: value" entries, with no dashes.',
    })
    .meta({ type: ["object", "null"], propertyNames: undefined });
  return z.preprocess((value) => value ?? {}, mapping).transform((entries) => new Map(Object.entries(entries)));
}

export const count = wholeNumber(1, 1_000_000);

export const token = matching(
  /^[!-~]+$/,
  "must be a token, with no spaces or typographic quotes, or a ${NAME} that holds one.",
);

export const login = scalar(
  "must be the person's login or user id there.",
  (value) => value.replace(/^@/, "") || undefined,
);

export const host = scalar("must be a host name or an address, such as 127.0.0.1, with no scheme or port.", (value) => {
  const bare = withoutBrackets(value);
  return isIP(bare) || /^[\w.-]+$/.test(bare) ? bare : undefined;
});

export const commands = listOf(
  text('must be a shell command. Put one that holds ": " or starts with a bracket in single quotes.'),
  'must be a list of shell commands. Put one that holds ": " in single quotes.',
);

export const env = named(
  {
    pattern: /^[A-Za-z_]\w{0,199}$/,
    wanted: 'is not a variable name. Use letters, digits and "_", and write "NAME: value".',
  },
  verbatim('must be text. Put it in quotes, or write "" for an empty value.'),
).transform((variables) => Object.fromEntries(variables));

export const label = matching(/^[^\p{Cc}]{1,50}$/u, "must be a label's name, of up to 50 characters.");
