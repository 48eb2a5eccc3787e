import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, runStep } from "./programs.mjs";

const CLIENT = "packages/db/src/generated";
const WEB = "apps/web";
const NOT_BUNDLED = /\.test\.ts$|\/(testing|node_modules)\//;
/** In a step's output folder: the digest of what it was made from. */
const STAMP = ".made-from";

const STEPS = [
  { output: CLIENT, inputs: ["prisma/schema.prisma", "package-lock.json"], make: generateClient },
  {
    output: "dist",
    inputs: ["apps", "packages", "services", "scripts", "package.json", "package-lock.json"],
    except: WEB,
    make: makeBundle,
  },
  { output: "dist/web", inputs: [WEB, "package-lock.json"], make: makeBoard },
];

export async function build() {
  for (const step of STEPS) await run(step);
}

export async function buildIfStale() {
  for (const step of STEPS) {
    const stamp = join(root, step.output, STAMP);
    if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== digestOf(step)) await run(step);
  }
}

async function run(step) {
  const digest = digestOf(step);
  await step.make();
  writeFileSync(join(root, step.output, STAMP), digest);
}

function generateClient() {
  // `generate` never runs the native schema engine, but downloads it unless this names some executable.
  const env = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };
  const command = [process.execPath, "node_modules/prisma/build/index.js", "generate", "--no-hints"];
  return runStep("`prisma generate`", command, env);
}

async function makeBundle() {
  console.error("Building dist/forgehand.js");
  const { bundleCli, bundleAcpClient } = await import("../bundle.mjs");
  const dist = join(root, "dist");
  const old = existsSync(dist) ? readdirSync(dist).filter((name) => name !== "web") : [];
  for (const name of old) rmSync(join(dist, name), { recursive: true, force: true });
  await bundleCli("dist");
  await bundleAcpClient("dist");
}

function makeBoard() {
  console.error("Building dist/web");
  const command = [process.execPath, "node_modules/vite/bin/vite.js", "build", WEB, "--logLevel", "warn"];
  // Any other NODE_ENV would ship React's development build.
  return runStep("`vite build`", command, { NODE_ENV: "production" });
}

function digestOf({ inputs, except }) {
  const hash = createHash("sha256");
  const files = inputs.flatMap(filesAt).filter((file) => !except || !file.startsWith(`${except}/`));
  for (const file of files) hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

function filesAt(path) {
  // An editor's lock file may be a link to nowhere.
  const found = NOT_BUNDLED.test(path) ? undefined : statSync(join(root, path), { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found?.isFile() ? [path] : [];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((name) => filesAt(`${path}/${name}`));
}
