import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Machine } from "@forgehand/runtimes";
import { hostsInFile } from "./lockfiles.ts";
import { publicRegistries } from "./public-registries.ts";
import { readVmSources } from "./vm-sources.ts";

/** A machine whose user's home holds these files, and whose variables come from a login. */
function machineWith(files: Record<string, string>) {
  const home = mkdtempSync(join(tmpdir(), "forgehand-home-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const env = { HOME: home, PATH: "/usr/bin:/bin" };
  const run: Machine["run"] = async ({ script, args }) => execFileSync("sh", ["-c", script, "sh", ...args], { env });
  return { run } as Machine;
}

test("the VM's sources are found and passed on, without their credentials", async () => {
  const machine = machineWith({
    ".profile": "echo Welcome\nexport GOPROXY=https://me:SECRET@go.test,direct NPM_TOKEN=SECRET",
    ".npmrc":
      "registry=https://me:SE@CRET@npm.test/\r\n@a:registry=http://127.0.0.1:4873\n//npm.test/:_authToken=SECRET",
    ".config/pip/pip.conf":
      "[global]\nindex-url = https://pip.test/?key=SECRET\nextra_index_url =\n  https://more.test",
    ".cargo/config.toml":
      '[registries.a]\nindex = "sparse+https://cargo.test/"\ntoken = "SECRET"\n[env]\nindex = "SECRET"',
    ".m2/settings.xml": `<server><password>SECRET</password></server><!-- <mirror><url>https://old.test</url></mirror> -->
      <mirror><id>a</id><mirrorOf>*</mirrorOf><url>https://maven.test:8443/all</url></mirror>`,
    ".gemrc": ":sources:\n- https://SECRET@gems.test/\n:key: SECRET",
    ".condarc": "channels:\n  - https://conda.test/t/SECRET-0123456789abc/main",
  });

  const { hosts, variables, files } = await readVmSources(machine, []);

  const names = ["go", "npm", "pip", "more", "cargo", "gems", "conda"].map((name) => `${name}.test`);
  expect(hosts).toEqual(expect.arrayContaining([...names, "127.0.0.1:4873", "maven.test:8443"]));
  expect(hosts).not.toContain("old.test");
  expect(variables).toMatchObject({ GOPROXY: "https://go.test,direct" });
  expect(files[".npmrc"]).toContain("registry=https://npm.test/\n@a:registry=http://127.0.0.1:4873\n");
  expect(JSON.stringify([variables, files])).not.toContain("CRET");
});

test("a private CA joins the public ones, and a key in its file stays behind", async () => {
  const certificate = "-----BEGIN CERTIFICATE-----\nOURS\n-----END CERTIFICATE-----";
  const machine = machineWith({ ".profile": "export SSL_CERT_FILE=$HOME/ca.pem", "ca.pem": `A KEY\n${certificate}` });
  const { caBundle } = await readVmSources(machine, []);
  expect(caBundle).toContain(certificate);
  expect(caBundle).not.toContain("A KEY");
  expect(caBundle?.split("BEGIN").length).toBeGreaterThan(50);
});

test.each([
  ["package-lock.json", '"resolved": "https://a.test/x.tgz", "funding": {"url": "https://b.test"}'],
  ["yarn.lock", '# https://b.test\nx@1:\n  resolved "https://a.test/x.tgz#abc"'],
  ["pnpm-lock.yaml", "resolution: {tarball: https://a.test/x.tgz}\ndeprecated: see https://b.test"],
  ["uv.lock", 'source = { registry = "https://a.test/simple" }'],
  ["requirements-dev.txt", "--index-url https://me:pw@a.test/simple # https://b.test"],
  ["Cargo.lock", 'source = "sparse+https://a.test/"\nsource = "registry+https://github.com/rust-lang/crates.io-index"'],
  ["Gemfile.lock", "GEM\n  remote: https://a.test/"],
  ["composer.lock", '"source": {"url": "https://b.test"}, "dist": {"url": "https://a.test/x.zip"}'],
  [
    "pom.xml",
    "<url>https://b.test</url><repositories><repository><url>https://a.test</url></repository></repositories>",
  ],
  ["build.gradle.kts", 'maven { url = uri("https://a.test") } // https://b.test'],
  ["gradle-wrapper.properties", "distributionUrl=https\\://a.test/gradle.zip"],
  [".npmrc", "@a:registry=https://a.test\n; registry=https://b.test"],
])("%s opens its sources, and no other link", (name, text) => {
  expect(hostsInFile(name, text)).toEqual(["a.test"]);
});

test("a lockfile opens no loopback or link-local address, no wildcard, and only a general host's downloads", () => {
  const closed = ["localhost:81", "127.0.0.2", "2130706433", "[::1]", "169.254.169.254", "*.test", "gitlab.com"];
  const urls = [...closed, "10.0.0.1:81"].map((host) => `http://${host}/x`);
  const text = [...urls, "git+ssh://git@github.com/a/b.git"].map((url) => `"resolved": "${url}"`).join("\n");
  expect(hostsInFile("package-lock.json", text)).toEqual(["10.0.0.1:81", "codeload.github.com"]);
});

test("a registry that can carry data out is open only to a project that uses it, or is new", () => {
  const sources = Array.from({ length: 11 }, (_, index) => `${index}.c`);
  expect(publicRegistries(sources, [])).toContain("pypi.org");
  expect(publicRegistries(sources, [])).not.toContain("registry.npmjs.org");
  expect(publicRegistries(sources, ["npx prettier"])).toContain("registry.npmjs.org");
  expect(publicRegistries(["package.json"], [])).not.toContain("proxy.golang.org");
  expect(publicRegistries(["README.md"], [])).toContain("proxy.golang.org");
});

test("a run is told where rustup's toolchains are, if the VM has any", async () => {
  const homeIn = async (files) => (await readVmSources(machineWith(files), [])).variables.RUSTUP_HOME;
  expect(await homeIn({ ".rustup/settings.toml": 'default_toolchain = "stable"' })).toMatch(/-home-.*\/\.rustup$/);
  expect(await homeIn({})).toBeUndefined();
});
