// Names are resolved by the tests themselves, and nothing is connected to.
import fc from "fast-check";
import { expect, test } from "vitest";
import { endpointOfUrl, entryFor, normalizeHost } from "@forgehand/shared/domain";
import { underMemoryCap } from "../../../../test/support/memory-cap.ts";
import { check } from "../../../../test/support/properties.ts";
import { decide } from "./policy.ts";

const labels = fc.array(fc.constantFrom("a", "b", "ab", "a-b"), { minLength: 1, maxLength: 3 });
const port = fc.constantFrom(80, 443, 22);
const entry = fc.record({ labels, isWild: fc.boolean(), port: fc.option(port, { freq: 2 }) });
const textOf = (each) => `${each.isWild ? "*." : ""}${each.labels.join(".")}${each.port ? `:${each.port}` : ""}`;
const SPELLINGS = [
  (name) => name,
  (name) => name.toUpperCase(),
  (name) => `${name}.`,
  (name) => name.replace("a", "ａ"),
];

const quad = (...start) =>
  fc.tuple(...Array(4 - start.length).fill(fc.nat(255))).map((end) => [...start, ...end].join("."));
const ofKind = (kind, ...addresses) => fc.oneof(...addresses).map((text) => ({ kind, text }));
const closed = fc.oneof(quad(127), quad(169, 254), quad(0), quad(224));
const address = fc.oneof(
  ofKind("public", quad(93), fc.constant("2606:2800::1")),
  ofKind("private", quad(10), quad(192, 168), quad(172, 16), fc.constant("fd12::1")),
  ofKind(
    "closed",
    fc.tuple(fc.constantFrom("", "::ffff:", "64:ff9b::"), closed).map((parts) => parts.join("")),
    fc.constantFrom("::1", "::", "fe80::1", "nonsense"),
  ),
);

function names(listed, asked, askedPort) {
  const ports = listed.port ? [listed.port] : [80, 443];
  const extra = asked.length - listed.labels.length;
  const endsAlike = listed.labels.every((label, at) => label === asked[at + extra]);
  return ports.includes(askedPort) && endsAlike && (listed.isWild ? extra > 0 : extra === 0);
}

test("a run reaches what the list names and nothing else, and no other name is looked up", async () => {
  const lists = fc.array(entry, { maxLength: 25, size: "max" });
  const addresses = fc.array(address, { minLength: 1, maxLength: 2 });
  const spelling = fc.constantFrom(...SPELLINGS);
  await check(
    fc.asyncProperty(lists, labels, port, spelling, addresses, async (list, asked, askedPort, spell, found) => {
      const matching = list.filter((listed) => names(listed, asked, askedPort));
      const kinds = matching.some(({ isWild }) => !isWild) ? ["public", "private"] : ["public"];
      const ifListed = found.every(({ kind }) => kinds.includes(kind)) ? "allowed" : "bad_address";

      const lookedUp = [];
      const resolve = async (name) => (lookedUp.push(name), found.map(({ text }) => text));
      const endpoint = endpointOfUrl(`https://${spell(asked.join("."))}:${askedPort}/`);
      const decision = await decide({ hosts: list.map(textOf) }, endpoint, resolve);
      expect(decision.kind).toBe(matching.length > 0 ? ifListed : "unlisted");
      expect(lookedUp).toEqual(matching.length > 0 ? [asked.join(".")] : []);
    }),
    { numRuns: 500 },
  );
});

const PIECES =
  "a|b.|org|1|0x7f|127.0.0.1|::1|[|]|:|:80|:0|.|*.|-|_|@|/|\\|#|?|%2e|%|\t| |é|ß|。|１|\u200d|\0|xn--".split("|");
const anyText = fc.oneof(
  { arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join("")), weight: 5 },
  { arbitrary: fc.string({ unit: "binary" }), weight: 1 },
);

test("any text is either no entry, or one in plain ASCII that reads back as itself", async () => {
  await check(
    fc.property(anyText, (text) => {
      const normal = normalizeHost(text);
      if (normal === null) return;
      expect(normal).toMatch(/^(?:(?:\*\.)?[a-z\d_.-]+|\[[\da-f:]+\])(?::\d+)?$/);
      expect(normalizeHost(normal)).toBe(normal);
    }),
    { numRuns: 2_000 },
  );
});

test("any URL is refused, or judged by the host that a client would go to, which its suggested entry opens", async () => {
  await check(
    fc.asyncProperty(anyText, async (text) => {
      const endpoint = endpointOfUrl(`http://${text}`);
      if (!endpoint) return;
      const url = new URL(`http://${text}`);
      expect(endpoint).toEqual({ host: url.hostname.replace(/\.$/, ""), port: Number(url.port || 80) });
      const kindWith = async (hosts) => (await decide({ hosts }, endpoint, async () => [])).kind;
      expect(await kindWith(["other.test", "*.other.test"])).toBe("unlisted");
      expect(await kindWith([entryFor(endpoint)])).not.toBe("unlisted");
    }),
    { numRuns: 2_000 },
  );
});

test("a name of millions of letters is refused under a memory cap", async () => {
  const hosts = new URL("../../../../packages/shared/src/domain/hosts.ts", import.meta.url);
  const read = await underMemoryCap(hosts, (parser) => {
    const letters = Array.from({ length: 20_000 }, (_, at) => String.fromCodePoint(0x4e00 + at)).join("");
    return [letters.repeat(250), "a.".repeat(5e6), ":".repeat(1e7)].flatMap((name) => [
      parser.parseHost(name),
      parser.endpointOfUrl(`https://${name}/`),
    ]);
  });
  expect(read).toEqual(Array(6).fill(null));
});
