// Which code may import which. Type imports count.
import { readdirSync, readFileSync } from "node:fs";

/** A workspace may import only those on later lines, so no service imports another. */
const LAYERS = [
  "apps/cli",
  "apps/[^/]+",
  "services/[^/]+",
  "packages/(forges|chats|agents|runtimes)",
  "packages/git",
  "packages/queue",
  "packages/db",
  "packages/(postgres|client)",
  "packages/(config|observability)",
  "packages/system",
  "packages/shared",
].map((folders) => `^${folders}/`);

const PURE = "^services/gate/src/(rules|state|wording|language)/";
const PURE_IMPORTS =
  "^packages/shared/src/(domain|text)/|^node_modules/(zod|fastest-levenshtein|markdown-it|minimatch)/";
const TESTS = "^test/|\\.test\\.ts$|/testing/";
const ANY_WORKSPACE = "^(apps|services|packages)/";

const workspaces = ["apps", "services", "packages"].flatMap((parent) =>
  readdirSync(parent).map((name) => {
    const { dependencies = {} } = JSON.parse(readFileSync(`${parent}/${name}/package.json`, "utf8"));
    return { own: `^${parent}/${name}/`, folder: `${parent}/${name}/`, dependencies: Object.keys(dependencies) };
  }),
);

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

function rulesOf({ own, folder, dependencies }) {
  const layer = LAYERS.findIndex((pattern) => folder.match(pattern));
  if (layer < 0) throw new Error(`Give ${folder} a place among the LAYERS of .dependency-cruiser.mjs.`);
  const source = { path: own, pathNot: TESTS };
  const declared = dependencies.map((name) => `${name.replace(/^@forgehand\//, "^[^/]+/")}/`);
  return [
    forbid("layers-point-down", source, { path: ANY_WORKSPACE, pathNot: [own, ...LAYERS.slice(layer + 1)] }),
    forbid("import-a-workspace-by-name", source, { dependencyTypes: ["local"], pathNot: own }),
    forbid("declare-the-workspace", source, { path: ANY_WORKSPACE, pathNot: [own, ...declared] }),
  ];
}

export default {
  forbidden: [
    ...workspaces.flatMap(rulesOf),
    forbid(
      "services-are-tested-apart",
      { path: "^(services/[^/]+)/.*(\\.test\\.ts$|testing/)" },
      { path: "^services/", pathNot: "^$1/" },
    ),
    forbid("tests-that-need-an-app-go-in-test", { path: "^(packages|services)/" }, { path: "^apps/|^test/config/" }),
    forbid("no-circles", {}, { circular: true }),
    forbid("declare-the-package", { pathNot: TESTS }, { dependencyTypes: ["npm-no-pkg", "npm-unknown"] }),
    forbid("no-test-code-in-source", { pathNot: TESTS }, { path: TESTS, pathNot: "node_modules" }),
    forbid("the-gate-decides-purely", { path: PURE, pathNot: TESTS }, { pathNot: [PURE, PURE_IMPORTS] }),
    forbid("shared-does-no-io", { path: "^packages/shared/", pathNot: TESTS }, { dependencyTypes: ["core"] }),
  ],
  options: {
    // TypeScript 7 has no JavaScript API. swc here reads neither TSX nor `import()` in a type, so oxlint looks for
    // circles in the board's pages and forbids such types.
    parser: "swc",
    exclude: { path: "\\.tsx$" },
    doNotFollow: { path: "node_modules|/generated/" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
