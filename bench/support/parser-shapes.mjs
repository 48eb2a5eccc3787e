// Each shape makes an input of about `size` characters, and gives the call that parses it.
import { continuedBy, markerOf, withoutCopyNote } from "../../packages/forges/src/marker.ts";
import { endpointOfUrl, parseHost } from "../../packages/shared/src/domain/hosts.ts";
import { createMessageCleaner } from "../../packages/shared/src/text/index.ts";
import { createCleaner } from "../../services/executor/src/log/text.ts";
import { readMessage } from "../../services/gate/src/language/read-message.ts";
import { AnswerReader } from "../../services/gateway/src/meter/answer-reader.ts";
import { decide } from "../../services/gateway/src/proxy/policy.ts";
import { cleanMarkdown } from "../../services/publisher/src/clean.ts";
import { indexPaths } from "../../services/publisher/src/policy/path-index.ts";
import { protectionOf } from "../../services/publisher/src/policy/protected.ts";
import { createResolver } from "../../services/publisher/src/policy/resolve-link.ts";
import { times } from "./timing.mjs";

const SECRET = "bench-only-secret-value";
const CHUNK_BYTES = 1_024;

/** Through a buffer, so that the parser is not charged for flattening it. */
const filled = (unit, size, start = "", end = "") =>
  Buffer.from(start + unit.repeat(Math.ceil(size / unit.length)) + end).toString();

const textShapes = (parse, shapes) =>
  Object.fromEntries(
    Object.entries(shapes).map(([name, [unit, start, end]]) => [
      name,
      (size) => parse.bind(null, filled(unit, size, start, end)),
    ]),
  );

const cleaners = [createCleaner([SECRET]), createMessageCleaner([SECRET])];

const stream = (unit, start) => (size) => {
  const bytes = Buffer.from(filled(unit, size, start));
  return () => {
    const reader = new AnswerReader("chat", 400);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) reader.read(bytes.subarray(at, at + CHUNK_BYTES));
    reader.end();
    return reader.count();
  };
};

const protection = protectionOf(["deploy", "**/*.tf"]);
const protecting = (pathsOf) => (size) => protection.among.bind(null, pathsOf(size));
const resolving = (linksOf) => (size) => {
  const links = new Map(linksOf(size));
  return () => [...links.keys()].map(createResolver(links));
};
const ideographs = (size) => times(size, (at) => String.fromCodePoint(0x4e00 + (at % 20_000))).join("");

/** `usual` is in characters. Ten times that is within each parser's limits, but for a host's name. */
export const PARSERS = {
  Commands: {
    usual: 6_000,
    shapes: textShapes((text) => readMessage(text, "forgehand"), {
      prose: ["Please keep the old name.\n\n", "revise "],
      "nested quotes": ["> "],
      "nested lists": ["- "],
      backticks: ["` `` "],
      brackets: ["[a]("],
      "open comments": ["<!--"],
      "open tags": ["<pre>\n\n"],
      spaces: [" ", "approve", "x"],
      punctuation: ["!.", "approve", "x"],
    }),
  },
  Markers: {
    usual: 6_000,
    shapes: textShapes((text) => [markerOf(text), continuedBy(text), withoutCopyNote(text)], {
      prose: ["A line of the plan.\n", "<!-- forgehand:v1 ask/1 -->\n"],
      "unfinished markers": [`<!-- forgehand:v1 after/${"a".repeat(32)} --`],
      underscores: ["_", "a\n"],
    }),
  },
  "The text cleaner": {
    usual: 60_000,
    shapes: textShapes((text) => cleaners.map((clean) => clean(text)), {
      log: ["\u001b[32mok\u001b[0m 12 tests passed\n"],
      "open escapes": ["\u001b]0;"],
      "one long escape": ["1;", "\u001b["],
      "carriage returns": ["50%\r"],
      secrets: [SECRET],
      "starts of a secret": [SECRET.slice(0, -1)],
      "closing words": ["fixes  "],
      spaces: [" ", "fixes", "x"],
    }),
  },
  "The Markdown cleaner": {
    usual: 6_000,
    shapes: textShapes((text) => cleanMarkdown(text, "https://git.example.org"), {
      plan: ["- Rename `List<T>`, which fixes #1 for @lead.\n"],
      "short paragraphs": ["a\n\n"],
      "quotes that end early": ["> > # a\n> b\n"],
      "code spans in a table": ["`@", "a|b\n-|-\n"],
      links: ["](https://git.example.org"],
      entities: ["&#64;"],
      "closing words in quotes": ["fix > "],
    }),
  },
  "The path policy": {
    usual: 2_000,
    shapes: {
      "many paths": protecting((size) => times(size / 20, (at) => `src/part-${at}/main.ts`)),
      "a deep path": protecting((size) => [filled("a/", size, "", "b")]),
      "a name of dots": protecting((size) => [filled(". ", size, "", "b")]),
      "many links": resolving((size) => times(size / 20, (at) => [`links/${at}`, `../src/${at}`])),
      "a deep link": resolving((size) => [[filled("a/", size / 5 - 10, "", "b"), "c"]]),
      "a chain of links": resolving((size) =>
        times(20, (at) => [`${at}`, filled("a/../", size / 20 - 10, "", `${at + 1}`)]),
      ),
      "many folders": (size) => {
        const folders = times(size / 10, (at) => `src/${at}`);
        const paths = folders.map((folder) => `${folder}/a`);
        return () => folders.map(indexPaths(paths));
      },
    },
  },
  "Usage streams": {
    usual: 100_000,
    shapes: {
      events: stream('data: {"choices":[{"delta":{"content":"word "}}]}\n\n'),
      "one long line": stream("x", "data: "),
      "one event of many lines": stream("data: x\n"),
      "carriage returns": stream(": ping\r"),
      "an answer whose chunks end in braces": stream(",{ }", '{"a":[{}'),
    },
  },
  "The allow-list": {
    usual: 1_000,
    shapes: {
      "many entries": (size) => {
        const hosts = times(size / 20, (at) => `*.part-${at}.example.org`);
        return () => decide({ hosts }, { host: "a.part-1.example.org", port: 443 }, async () => []);
      },
      "many labels": (size) => parseHost.bind(null, filled("a.", size / 10)),
      "a name past the limit": (size) => endpointOfUrl.bind(null, `https://${ideographs(5 * size)}/`),
      "a long URL": (size) => endpointOfUrl.bind(null, filled("a/", size, "https://example.org/")),
    },
  },
};
