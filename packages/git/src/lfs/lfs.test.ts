import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json, text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createRepository } from "../testing/index.ts";
import { resolveLink } from "./client.ts";
import { fetchLfs } from "./fetch.ts";
import { lfsFilesAt, pointersAddedBy, usesLfs } from "./pointers.ts";
import { findLfsOnForge, uploadLfs } from "./upload.ts";

const pointer = (content) => ({ oid: createHash("sha256").update(content).digest("hex"), size: content.length });
const putPointer = (path, content) =>
  `printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize %s\\n' ${Object.values(pointer(content)).join(" ")} >'${path}'`;

/** A forge that gives each content's object as its value says: a text, or a status. A number fails every request. */
async function forge(objects) {
  const requests = [];
  async function serve(request, response) {
    requests.push(request.url);
    if (typeof objects === "number") return response.writeHead(objects).end('{"message":"Over quota"}');
    const answers = new Map(Object.entries(objects).map(([content, answer]) => [pointer(content).oid, answer]));
    const [, step, oid] = request.url.split("/");
    if (step === "link") return response.writeHead(302, { location: `/file/${oid}` }).end();
    if (step === "file") {
      const answer = answers.get(oid);
      return typeof answer === "number" ? response.writeHead(answer).end() : response.end(answer);
    }
    const offers = (await json(request)).objects.map((each) => ({
      ...each,
      ...(answers.has(each.oid)
        ? { actions: { download: { href: `${origin}/link/${each.oid}` } } }
        : { error: { code: 404 } }),
    }));
    return response.end(JSON.stringify({ objects: offers }));
  }
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const remote = { url: `${origin}/team/art.git`, authorization: "token test-only", caFile: null };
  const { gitDir } = createRepository();
  const fetch = (contents, willRetry = true) =>
    fetchLfs(gitDir, contents.map(pointer), { remote: async () => remote, willRetry });
  return { remote, requests, fetch };
}

test("a commit's LFS files are the pointers that its attributes name, and a range has the replaced ones too", async () => {
  const { gitDir, headAfter } = createRepository();
  const base = headAfter("put .gitattributes '# *.bin filter=lfs'; save");
  const head = headAfter(`put art/.gitattributes '*.bin filter=lfs'; ${putPointer("art/é 1.bin", "old")}; save
    ${putPointer("art/é 1.bin", "new")}; ${putPointer("fixture.bin", "fixture")}; put art/raw.bin; save`);

  expect([await usesLfs(gitDir, [base]), await usesLfs(gitDir, [base, head])]).toEqual([false, true]);
  expect(await lfsFilesAt(gitDir, head)).toEqual([{ path: "art/é 1.bin", pointer: pointer("new") }]);
  expect(new Set(await pointersAddedBy(gitDir, { head, not: [base] }))).toEqual(
    new Set(["old", "new", "fixture"].map(pointer)),
  );
});

test("objects are checked and downloaded once, and each that cannot be had has its reason", async () => {
  const { fetch, requests } = await forge({ good: "good", wrong: "wrung", longer: "longer still", forbidden: 403 });
  const { found, missing } = await fetch(["good", "wrong", "longer", "forbidden", "absent"]);

  expect(await Promise.all(found.map((object) => text(object.read())))).toEqual(["good"]);
  expect([...missing.values()].sort()).toEqual([
    expect.stringContaining("answered 403"),
    "the forge does not have it",
    "the forge's copy is damaged",
    "the forge's copy is damaged",
  ]);
  requests.length = 0;
  expect([(await fetch(["good"])).found.length, requests]).toEqual([1, []]);
});

test("a failure that may pass is thrown until the last try, and a refusal is not waited for", async () => {
  const busy = await forge({ a: 503 });
  await expect(busy.fetch(["a"])).rejects.toMatchObject({ code: "git_failed", transient: true });
  expect([...(await busy.fetch(["a"], false)).missing.values()]).toEqual([expect.stringContaining("503")]);
  expect([...(await (await forge(404)).fetch(["a"])).missing.values()]).toEqual([expect.stringContaining("404")]);
});

test("an upload that is refused stops the push with the forge's reason, and an outage is never taken for absence", async () => {
  const objects = [{ ...pointer("a"), read: () => [Buffer.from("a")] }];
  await expect(uploadLfs((await forge(507)).remote, objects)).rejects.toMatchObject({
    code: "push_refused",
    message: expect.stringContaining("Over quota"),
  });
  await expect(uploadLfs((await forge({})).remote, objects)).rejects.toMatchObject({ code: "push_refused" });
  await expect(findLfsOnForge((await forge(502)).remote, objects)).rejects.toMatchObject({ transient: true });
  expect((await findLfsOnForge((await forge({ a: "a" })).remote, [pointer("a"), pointer("b")])).size).toBe(1);
});

test("the token goes to the configured address alone", () => {
  const remote = { url: "https://forge.invalid/team/art.git", authorization: "Basic c2VjcmV0" };
  const follow = (href, header) => {
    const { url, headers } = resolveLink(remote, { href, header });
    return [url.href, headers];
  };
  const echoed = { Authorization: remote.authorization, "Transfer-Encoding": "chunked" };

  expect(follow("https://public.invalid/git/team/art.git/info/lfs/objects/1", echoed)).toEqual([
    `${remote.url}/info/lfs/objects/1`,
    { authorization: remote.authorization },
  ]);
  expect(follow("https://files.invalid/1", echoed)).toEqual(["https://files.invalid/1", {}]);
  expect(follow("https://files.invalid/team/art.git/info/lfs/1")).toEqual([
    "https://files.invalid/team/art.git/info/lfs/1",
    {},
  ]);
  expect(follow("https://files.invalid/1", { Authorization: "Signed x" })[1]).toEqual({ authorization: "Signed x" });
});
