import { expect, test } from "vitest";
import { privateOf } from "../../packages/runtimes/src/sandbox/mounts.ts";
import { newSshKey } from "../support/signing.ts";
import { load, refusal, withProject } from "./sample.ts";

const SIGNING = withProject("commits: { signingKeyFile: key }");

test("a project inherits commits key by key, and its signing key is a secret that sandboxes hide", () => {
  const { text, publicKey } = newSshKey();
  const file = `${withProject("commits: { name: Robot }")}defaults:\n  commits: { email: a@example.org, signingKeyFile: key }\n`;
  const config = load(file, { files: { key: text } });

  const { commits } = config.projects.get("demo");
  expect(commits).toMatchObject({ name: "Robot", email: "a@example.org", signingKeyFile: { publicKey } });
  expect(config.secrets).toContain(text.trim());
  expect(privateOf(config).files).toContain(commits.signingKeyFile.path);
});

test.each([
  ["a public key", () => newSshKey().publicKey, "Give the private one"],
  ["a passphrase", () => newSshKey("-N", "test-only", "-a", "1").text, "ssh-keygen -p"],
  ["ECDSA", () => newSshKey("-t", "ecdsa").text, "Use Ed25519 or RSA"],
  ["half a key", () => newSshKey().text.split("\n").toSpliced(3, 3).join("\n"), "damaged"],
  ["another format", () => "-----BEGIN PGP PRIVATE KEY BLOCK-----", "no private key in OpenSSH's format"],
])("a signing key file with %s is refused with the remedy", (_, key, remedy) => {
  expect(refusal(SIGNING, { files: { key: key() } })).toContain(remedy);
});

test("a name or an address that would break a commit is refused", () => {
  const message = refusal(withProject('commits: { name: "A <b>", email: nobody }'));
  expect(message).toContain("without < or >");
  expect(message).toContain("must be an e-mail address");
});
