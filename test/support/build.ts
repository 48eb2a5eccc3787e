import { copyFile, readFile, writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { bundle } from "../../scripts/bundle.mjs";

/** Leaves no `import` statement in the bundle, which V8 can then compile as a script. */
const requireBuiltins = {
  name: "require-builtins",
  setup(build) {
    build.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call" ? { path, namespace: "builtin" } : null,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

/** A package that reads files of its own must still find them from inside the bundle. */
const keepFolders = {
  name: "keep-folders",
  setup(build) {
    build.onLoad({ filter: /node_modules\/.*\.c?js$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      if (!source.includes("__dirname") || /(const|let|var) __dirname/.test(source)) return null;
      return { contents: `var __dirname = ${JSON.stringify(dirname(path))};${source}` };
    });
    build.onLoad({ filter: /matrix-sdk-crypto-wasm\/node\.mjs$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path).href)),
    }));
  },
};

/**
 * Builds the `forgehand` command so that it starts in a third of the time: with its packages, as one script whose
 * compiled code is kept from process to process. The packaging tests run the build that ships.
 */
export async function buildCli(folder) {
  const [cli, script] = [join(folder, "forgehand.js"), join(folder, "script.js")];
  await bundle(folder, {
    splitting: false,
    external: [],
    plugins: [requireBuiltins, keepFolders],
    define: { "import.meta.url": JSON.stringify(pathToFileURL(cli).href) },
    banner: { js: '(async (require) => { "use strict";' },
    footer: { js: "})" },
    entryPoints: { script: "apps/cli/src/main.ts" },
  });
  await bundle(folder, { entryPoints: { "demo-janitor": "apps/demo/src/janitor.ts" } });
  // One character beyond Latin-1 would double the size of the whole source in memory.
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  await writeFile(script, (await readFile(script, "utf8")).replace(/[\u0080-\uffff]/g, escape));
  await copyFile(new URL("launcher.mjs", import.meta.url), cli);
  return cli;
}
