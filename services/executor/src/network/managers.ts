// Where each package manager keeps the setting that says where it fetches from. Only those settings are ever copied.

export type Variables = Record<string, string>;

type Manager = {
  /** Where a run finds the setting, from its HOME. */
  file: string;
  /** Where else the VM may have it, the weakest first. The same file in the user's home goes between the two. */
  system?(variables: Variables): string[];
  chosen?(variables: Variables): string | undefined;
  /** The files of a repository that have the same form. */
  inRepository?: RegExp;
  /** Makes one file of the sources in these, which come the weakest first. */
  keep(texts: string[]): string;
};

/** Variables that name sources, and those that such a source needs beside it. An extended regular expression. */
export const SOURCE_VARIABLES = [
  "(NPM_CONFIG|BUN_CONFIG|YARN|COREPACK_NPM)_REGISTRY|YARN_NPM_REGISTRY_SERVER|NPM_CONFIG_DISTURL",
  "(PIP|UV)_(EXTRA_)?INDEX_URL|UV_(DEFAULT_)?INDEX|PIP_TRUSTED_HOST",
  "GOPROXY|GOSUMDB|GONOSUMDB|GONOPROXY|GOPRIVATE",
  "CARGO_REGISTRIES_[A-Z0-9_]+_INDEX|RUSTUP_DIST_SERVER",
  "CONDA_CHANNEL_ALIAS|MVNW_REPOURL|PUB_HOSTED_URL|HEX_MIRROR",
].join("|");

/** Variables that say where the files below are. */
export const PLACE_VARIABLES =
  "HOME|PATH|XDG_CONFIG_HOME|NPM_CONFIG_(USER|GLOBAL)CONFIG|PIP_CONFIG_FILE|(CARGO|RUSTUP)_HOME|GOENV|CONDARC";

const under = (folder: string | undefined, file: string) => folder && `${folder}/${file}`;
const matches = (text: string, pattern: RegExp) => text.match(pattern) ?? [];
const linesOfAll = (pattern: RegExp) => (texts: string[]) => matches(texts.join("\n"), pattern).join("\n");
const linesOfLast = (pattern: RegExp) => (texts: string[]) =>
  texts.map((text) => matches(text, pattern).join("\n")).findLast(Boolean) ?? "";

function pipSources(texts: string[]): string {
  const setting = /^(index[-_]url|extra[-_]index[-_]url|trusted[-_]host)[ \t]*[=:](.*(?:\n[ \t]+\S.*)*)/gm;
  // pip refuses a file that has a key twice.
  const found = [...texts.join("\n").matchAll(setting)];
  const values = new Map(found.map(([, key = "", value]) => [key.replaceAll("_", "-"), value]));
  return ["[global]", ...[...values].map(([key, value]) => `${key} =${value}`)].join("\n");
}

/** Of the tables that match, the keys that match. Keys above the first table count as those of the table "". */
const tomlSources = (tables: RegExp, keys: RegExp) => (texts: string[]) =>
  `\n${texts.at(-1) ?? ""}`
    .split(/^(?=\[)/m)
    .map((table) => ({ heading: /^\[.*/.exec(table)?.[0] ?? "", lines: matches(table, keys) }))
    .filter(({ heading, lines }) => tables.test(heading) && lines.length > 0)
    .flatMap(({ heading, lines }) => [heading, ...lines])
    .join("\n");

/** What stands between each `<name>` and its end, outside comments. */
export function elements(xml: string, name: string): string[] {
  const [first = "", ...commented] = xml.split("<!--");
  const plain = first + commented.map((part) => part.split("-->").slice(1).join("")).join("");
  return plain
    .split(`<${name}>`)
    .slice(1)
    .map((rest) => rest.split(`</${name}>`, 1).join(""));
}

function mavenMirrors(texts: string[]): string {
  const mirrors = texts
    .toReversed()
    .flatMap((text) => elements(text, "mirror"))
    .filter((mirror) => !mirror.includes("<blocked>true"))
    .map((mirror) => ["id", "mirrorOf", "url"].map((key) => `<${key}>${elements(mirror, key)[0] ?? ""}</${key}>`))
    .map((keys) => `<mirror>${keys.join("")}</mirror>`);
  return `<settings><mirrors>${mirrors.join("")}</mirrors></settings>`;
}

function nugetSources(texts: string[]): string {
  const sources = texts.flatMap((text) => elements(text, "packageSources")).join("");
  const kept = matches(sources, /<(clear|add)\b[^<>]*>/g).filter((tag) => /^<clear|value="https?:/.test(tag));
  return `<configuration><packageSources>${kept.join("")}</packageSources></configuration>`;
}

export const MANAGERS: Manager[] = [
  {
    file: ".npmrc",
    system: ({ PATH = "", NPM_CONFIG_GLOBALCONFIG }) => [
      "/etc/npmrc",
      ...(NPM_CONFIG_GLOBALCONFIG
        ? [NPM_CONFIG_GLOBALCONFIG]
        : matches(PATH, /(?<=^|:)\/[^:]*\/(?=bin(:|$))/g)
            .map((prefix) => `${prefix}etc/npmrc`)
            .toReversed()),
    ],
    chosen: (variables) => variables.NPM_CONFIG_USERCONFIG,
    inRepository: /^\.npmrc$/,
    keep: linesOfAll(/^[ \t]*(@[\w.-]+:)?registry[ \t]*=.*/gm),
  },
  { file: ".yarnrc", inRepository: /^\.yarnrc$/, keep: linesOfAll(/^"?(@[\w.-]+:)?registry"? .*/gm) },
  { file: ".yarnrc.yml", keep: linesOfLast(/^(npmRegistryServer|unsafeHttpWhitelist):.*(\n[ \t]*- .*)*/gm) },
  {
    file: ".config/pip/pip.conf",
    system: ({ HOME }) => ["/etc/xdg/pip/pip.conf", "/etc/pip.conf", `${HOME}/.pip/pip.conf`],
    chosen: (variables) => variables.PIP_CONFIG_FILE ?? under(variables.XDG_CONFIG_HOME, "pip/pip.conf"),
    inRepository: /^pip\.conf$/,
    keep: pipSources,
  },
  {
    file: ".config/uv/uv.toml",
    system: () => ["/etc/uv/uv.toml"],
    chosen: (variables) => under(variables.XDG_CONFIG_HOME, "uv/uv.toml"),
    inRepository: /^uv\.toml$/,
    keep: tomlSources(/^$|^\[\[index\]\]|^\[pip\]/, /^(index-url|name|url|default|explicit) *=.*/gm),
  },
  {
    file: ".cargo/config.toml",
    system: ({ HOME }) => [`${HOME}/.cargo/config`],
    chosen: (variables) => under(variables.CARGO_HOME, "config.toml"),
    inRepository: /^config\.toml$/,
    keep: tomlSources(/^\[(source|registries)\./, /^(replace-with|registry|index) *=.*/gm),
  },
  {
    file: ".config/go/env",
    chosen: (variables) => variables.GOENV ?? under(variables.XDG_CONFIG_HOME, "go/env"),
    keep: linesOfLast(/^GO(PROXY|SUMDB|NOSUMDB|NOPROXY|PRIVATE)=.*/gm),
  },
  { file: ".m2/settings.xml", system: () => ["/etc/maven/settings.xml"], keep: mavenMirrors },
  { file: ".gemrc", system: () => ["/etc/gemrc"], keep: linesOfLast(/^:sources:.*(\n[ \t]*- .*)*/gm) },
  { file: ".bundle/config", keep: linesOfLast(/^"?BUNDLE_MIRROR__.*/gm) },
  { file: ".nuget/NuGet/NuGet.Config", inRepository: /^nuget\.config$/i, keep: nugetSources },
  {
    file: ".condarc",
    system: () => ["/etc/conda/.condarc", "/etc/conda/condarc"],
    chosen: (variables) => variables.CONDARC,
    inRepository: /^\.condarc$/,
    keep: linesOfLast(/^(channel_alias|channels|default_channels):.*(\n[ \t]*- .*)*/gm),
  },
];
