import { expect, test } from "vitest";
import { httpAddress, nameOnForge } from "./addresses.ts";

const PROJECT = "http://gitea:3000/code/team/app.git";
const KNOWN = [PROJECT, "https://git.example.org/team/app.git", "ssh://git@ssh.example.org:2222/team/app.git"];

test.each([
  ["../lib.git", "team/lib"],
  ["../../other/lib", "other/lib"],
  ["https://GIT.example.org/other/lib.git/", "other/lib"],
  ["http://git.example.org/other/lib", "other/lib"],
  ["git@ssh.example.org:other/lib.git", "other/lib"],
  ["ssh://git@gitea:2222/other/lib.git", "other/lib"],
  ["../../../elsewhere/team/lib.git", null],
  ["http://gitea:3001/code/team/lib.git", null],
  ["https://git.example.org.example.net/team/lib.git", null],
  ["https://git.example.org@example.net/team/lib.git", null],
  ["https://git.example.org/team/a%2F..%2Fb", null],
])("on the forge, %s is %s", (written, fullName) => {
  expect(nameOnForge(httpAddress(written, PROJECT), KNOWN)).toBe(fullName);
});

test.each([
  ["git@example.net:a/b.git", "https://example.net/a/b.git"],
  ["git://example.net/a/b", "https://example.net/a/b"],
  ["https://me:password@example.net/a/b?c", "https://example.net/a/b"],
  ["/srv/lib.git", null],
  ["file:///srv/lib.git", null],
  ["ext::some-program", null],
  ["C:/lib", null],
  ["--option", null],
])("%s is fetched from %s", (written, address) => {
  expect(httpAddress(written, PROJECT)).toBe(address);
});
