import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
/** These find files beside their own code. */
const NEVER_BUNDLED = ["@matrix-org/matrix-sdk-crypto-wasm"];
/** CommonJS packages require Node's own modules, which an ES module cannot do by itself. */
const REQUIRE = 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);';

/** Prisma's query compiler comes as 4.6 MB of Base64 in a module. Its loader takes the bytes just as well. */
const queryCompilerAsFile = {
  name: "query-compiler-as-file",
  setup({ onLoad, onEnd, initialOptions }) {
    const name = "query-compiler.wasm";
    let bytes;
    onLoad({ filter: /query_compiler_fast_bg\.postgresql\.wasm-base64\.mjs$/ }, async ({ path }) => {
      bytes = Buffer.from((await import(pathToFileURL(path).href)).wasm, "base64");
      const read = `readFileSync(new URL("${name}", import.meta.url))`;
      return { contents: `import { readFileSync } from "node:fs"; export const wasm = ${read};` };
    });
    onEnd(({ errors }) => {
      if (errors.length === 0) writeFileSync(resolve(ROOT, initialOptions.outdir, name), bytes);
    });
  },
};

/** Bundles the workspaces into `outdir`/forgehand.js. Third-party packages stay external. `overrides` go to esbuild. */
export async function bundle(outdir, overrides = {}) {
  const { dependencies } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  return build({
    absWorkingDir: ROOT,
    entryPoints: { forgehand: "apps/cli/src/main.ts", "demo-janitor": "apps/demo/src/janitor.ts" },
    outdir,
    bundle: true,
    platform: "node",
    format: "esm",
    // Each command and service loads only the packages that it uses.
    splitting: true,
    target: "node20",
    external: Object.keys(dependencies),
    logLevel: "warning",
    ...overrides,
  });
}

/** The build that ships holds its packages too, since finding and loading their files one by one is half of a start. */
export async function bundleCli(outdir) {
  const { metafile } = await bundle(outdir, {
    external: NEVER_BUNDLED,
    banner: { js: REQUIRE },
    plugins: [queryCompilerAsFile],
    metafile: true,
    // V8 keeps the source in memory, at two bytes a character if one comment has a letter beyond Latin-1.
    minifyWhitespace: true,
    legalComments: "none",
    lineLimit: 500,
  });
  writeFileSync(resolve(ROOT, outdir, "licenses.md"), licensesOf(Object.keys(metafile.inputs)));
}

function licensesOf(files) {
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const sections = [...new Set(folders)]
    .sort((one, other) => one.localeCompare(other))
    .map((folder) => {
      const read = (file) => readFileSync(join(ROOT, folder, file), "utf8").trim();
      const { name, version, license } = JSON.parse(read("package.json"));
      const notices = readdirSync(join(ROOT, folder)).filter((file) => /^(licen[cs]e|notice)\b/i.test(file));
      return [`## ${name} ${version} (${license})`, ...notices.map(read)].join("\n\n");
    });
  return `${["# Packages in this build", ...sections].join("\n\n")}\n`;
}

/** This program is copied into runs, so it is one file that holds its packages. */
export function bundleAcpClient(outdir) {
  return bundle(outdir, {
    entryPoints: { "acp-client": "packages/agents/src/acp/client/main.ts" },
    outExtension: { ".js": ".mjs" },
    splitting: false,
    external: [],
    minify: true,
    // Node prints the line of an uncaught error.
    lineLimit: 200,
  });
}
