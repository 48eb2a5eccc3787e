// Carries out the Dockerfile with no container engine. Each stage is a folder, and this machine stands in for the base image.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import dockerignore from "@balena/dockerignore";
import { assetPath } from "@forgehand/system/assets";
import { shellEnv, succeed } from "./shell.ts";

const AS_IS = { recursive: true, verbatimSymlinks: true };

export const inContext = dockerignore({ ignorecase: false })
  .add(readFileSync(assetPath(".dockerignore"), "utf8"))
  .createFilter();

function instructions() {
  return readFileSync(assetPath("Dockerfile"), "utf8")
    .replaceAll("\\\n", "")
    .split("\n")
    .filter((line) => line.trim() !== "" && !line.startsWith("#"))
    .map((line) => line.split(/ +/));
}

/** Nothing is installed: a package's programs are linked from this machine, which must have it. */
function linkPrograms(root, packages) {
  const files = execFileSync("dpkg", ["--listfiles", ...packages], { encoding: "utf8" }).split("\n");
  for (const file of files.filter((each) => /^(?:\/usr)?\/bin\/./.test(each))) {
    const link = join(root, "usr/bin", basename(file));
    if (!existsSync(link)) symlinkSync(file, link);
  }
}

function baseImage(root) {
  for (const folder of ["usr/bin", "usr/local/bin"]) mkdirSync(join(root, folder), { recursive: true });
  linkPrograms(root, ["coreutils", "dash", "grep", "sed"]);
  symlinkSync(process.execPath, join(root, "usr/local/bin/node"));
  return { workdir: "/", args: {} };
}

async function run(stage, words, tools) {
  const command = words
    .map((word) => (word.startsWith("/") ? stage.root + word : word))
    .join(" ")
    .replace(" -o node -g node", "");
  const wanted = join(tools, "packages");
  writeFileSync(wanted, "");
  const env = {
    ...stage.args,
    PATH: `${tools}:${shellEnv.PATH}`,
    // A step installs globally and empties the cache, and neither may be this machine's. The others share its downloads.
    npm_config_prefix: join(stage.root, "usr/local"),
    ...(command.includes("cache") && { npm_config_cache: join(tools, "npm-cache") }),
  };
  const { stdout, stderr } = await succeed(join(stage.root, stage.workdir), ["sh", "-c", command], env);
  const packages = readFileSync(wanted, "utf8").match(/^\w.*/gm);
  if (packages) linkPrograms(stage.root, packages);
  return stdout + stderr;
}

/** Gives each stage's folder and settings by its name, and all that the steps printed. */
export async function buildImages(folder) {
  const [context, tools] = [join(folder, "context"), join(folder, "tools")];
  const filter = (path) => relative(assetPath(), path) === "" || inContext(relative(assetPath(), path));
  cpSync(assetPath(), context, { ...AS_IS, filter });
  mkdirSync(tools);
  const aptGet = `#!/bin/sh\nif [ "$1" = install ]; then shift; printf '%s\\n' "$@" >>"\${0%/*}/packages"; fi\n`;
  writeFileSync(join(tools, "apt-get"), aptGet, { mode: 0o755 });

  const stages = {};
  let [stage, output] = [null, ""];
  for (const [instruction, ...words] of instructions()) {
    if (instruction === "FROM") {
      const [parent, root] = [stages[words[0]], join(folder, words[2])];
      if (parent) cpSync(parent.root, root, AS_IS);
      stage = stages[words[2]] = { ...(parent ?? baseImage(root)), root };
    } else if (instruction === "WORKDIR") {
      stage.workdir = resolve(stage.workdir, words[0]);
      mkdirSync(join(stage.root, stage.workdir), { recursive: true });
    } else if (instruction === "COPY") {
      const from = words[0].startsWith("--from=") ? stages[words.shift().split("=")[1]].root : context;
      const target = words.pop();
      for (const source of words) {
        const to = join(stage.root, resolve(stage.workdir, target), target.endsWith("/") ? basename(source) : "");
        cpSync(join(from, source), to, AS_IS);
      }
    } else if (instruction === "ARG") stage.args = { ...stage.args, ...Object.fromEntries([words[0].split("=")]) };
    else if (instruction === "RUN") output += await run(stage, words, tools);
    else if (instruction === "ENTRYPOINT" || instruction === "CMD") stage[instruction] = JSON.parse(words.join(" "));
    else if (instruction !== "USER" && instruction !== "EXPOSE") throw new Error(`Teach this file ${instruction}.`);
  }
  return { stages, output };
}
