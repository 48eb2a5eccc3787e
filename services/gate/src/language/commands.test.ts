import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../../../test/support/properties.ts";
import { BOT } from "../testing/samples.ts";
import { readMessage } from "./read-message.ts";

const word = fc.stringMatching(/^[a-z][\w./*-]{0,12}[a-z]$/).filter((text) => text !== "host");
const words = fc.array(word, { minLength: 1, maxLength: 5 }).map((all) => all.join(" "));
const amount = fc.integer({ min: 1, max: 999_999_999 });
const rev = fc.option(amount);
const named = (names, fields = {}) =>
  fc.record({ name: fc.constantFrom(...names), ...fields }, { noNullPrototype: true });

const command = fc.oneof(
  named(["approve", "continue", "retry", "accept"], { rev }),
  named(["revise", "answer"], { text: words, rev }),
  named(["start"], { milestone: fc.integer({ min: 1, max: 9_999 }), rev }),
  named(["allow"], { glob: word, rev }),
  named(["stop", "abandon", "complete", "status", "relevance", "help"]),
  named(["budget"], { amount, unit: fc.constantFrom("runs", "tokens", "usd") }),
  named(["allow host"], { host: word }),
  named(["vm block"], { vm: word, reason: words }),
  named(["vm ready"], { vm: word }),
  named(["pause", "unpause"], { project: fc.option(word) }),
  named(["ask", "review", "fix"], { text: words }),
);

/** The ways in which people type the same command. */
const style = fc.record({
  lead: fc.constantFrom("/", `@${BOT} `, `@${BOT.toUpperCase()}: /`, `@${BOT}\n`, "\n\n /", "\uFEFF/"),
  isShouted: fc.boolean(),
  gap: fc.constantFrom(" ", "  ", "\t", "\u00A0", " \u3000"),
  end: fc.constantFrom("", " ", "\n", "\r\n\r\n"),
});

function typed({ name, rev: number, ...rest }, { lead, isShouted, gap, end }) {
  const verb = { complete: "project complete", start: "start milestone" }[name] ?? name;
  const parts = [isShouted ? verb.toUpperCase() : verb, ...Object.values(rest), number && `rev-${number}`];
  return lead + parts.filter(Boolean).join(" ").replaceAll(" ", gap) + end;
}

test("a command is read back as it was meant, however it is typed", async () => {
  await check(
    fc.property(command, style, (meant, how) => {
      expect(readMessage(typed(meant, how), BOT)).toEqual({ kind: "command", command: meant, note: "" });
    }),
    { numRuns: 1000 },
  );
});

test("the lines below a command are its note, even if they hold another", async () => {
  const withoutText = command.filter((each) => !("text" in each));
  await check(
    fc.property(withoutText, command, style, (meant, other, how) => {
      const note = typed(other, { ...how, lead: "", end: "" });
      expect(readMessage(`${typed(meant, how)}\n${note}`, BOT)).toEqual({ kind: "command", command: meant, note });
    }),
    { numRuns: 300 },
  );
});

test("a command after other words, in a code span or said to somebody else is none", async () => {
  const around = fc.constantFrom(["Do not ", ""], ["Later:\n", ""], ["`", "`"], ["``", "``"], ["@colleague ", ""]);
  await check(
    fc.property(command, style, around, (meant, how, [before, after]) => {
      const line = typed(meant, { ...how, lead: "", end: "" });
      expect(readMessage(before + line + after, BOT).kind).not.toBe("command");
    }),
    { numRuns: 500 },
  );
});
