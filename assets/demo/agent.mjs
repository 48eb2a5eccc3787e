// The demo's agent: a script that knows one bug. It is also a whole example of a `kind: command` agent.
//
// Forgehand starts an agent in a checkout, with a prompt on standard input (a script has no use for it) and the
// task as JSON in the file FORGEHAND_TASK. The agent writes its result as JSON to the file FORGEHAND_RESULT and
// exits 0. What it prints is the run's log.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";

const TITLE = "Splitting a bill loses cents";
const SOURCE = "src/bill.js";
const DISCOUNT = "src/discount.js";
const BUG = "  return Array.from({ length: people }, () => share);";
const FIX = `  const oddCents = cents - share * people;
  return Array.from({ length: people }, (_, person) => (person < oddCents ? share + 1 : share));`;
const GUARD = '  if (!Number.isInteger(cents)) throw new RangeError("A bill is a whole number of cents.");\n';
const GUARD_TEST = `
test("a fraction of a cent cannot be split", () => {
  assert.throws(() => split(100.5, 3), RangeError);
});
`;

const task = JSON.parse(readFileSync(process.env.FORGEHAND_TASK, "utf8"));
writeFileSync(process.env.FORGEHAND_RESULT, JSON.stringify(act(process.env.FORGEHAND_ROLE)));

function act(role) {
  if (role === "answer") return answer();
  if (role === "review" && task.issue.title !== TITLE && existsSync(DISCOUNT)) return reviewDiscount();
  if (task.issue.title !== TITLE || !existsSync(SOURCE)) {
    return ask(`This script only knows the sample bug, "${TITLE}". Can you give this issue to a real agent?`);
  }
  switch (role) {
    case "plan":
      return plan();
    case "implement":
      return fix();
    case "repair":
      return guard();
    case "review":
      return review();
    case "plan_review":
      return verdict("SHIP");
    case "architecture":
      return done(`The design stays as it is: the fix lies within \`split\` in \`${SOURCE}\`.`);
    case "relevance":
      return done(testsPass() ? "The bug is gone: the tests pass." : "The issue still applies: the tests fail.");
    default:
      throw new Error(`Unknown role: ${role}`);
  }
}

function plan() {
  const summary = [
    "`split` rounds every share down and drops what is left over, so $100.00 between three people comes to $99.99.",
    `I ran \`node --test\`, and it ${testsPass() ? "already passes" : "fails, as the issue says"}.`,
    "This plan comes from the demo's script, not from a model, so feedback will not change it.",
  ].join("\n\n");
  const description =
    `In \`${SOURCE}\`, give the cents that are left over to the first people, one each, as the README promises. ` +
    "An existing test covers this, so the work is done when `node --test` passes.";
  return { status: "plan", summary, milestones: [{ title: "Hand out the odd cents", description }] };
}

function fix() {
  const before = readFileSync(SOURCE, "utf8");
  const after = before.replace(BUG, FIX);
  writeFileSync(SOURCE, after);
  if (!testsPass()) return ask("The tests fail even with the one fix that this script knows. Can you take a look?");
  if (after === before) return done("The fix is already in place, and `node --test` passes.");
  commit("Hand out the odd cents");
  return done("`split` now gives the odd cents to the first people, so the shares add up. `node --test` passes.");
}

// The tests do not try a fraction of a cent, so the reviewer does.
function review() {
  if (!testsPass()) return verdict("BLOCK", { text: "`node --test` fails.", path: SOURCE });
  const trial = `import("./${SOURCE}").then(({ split }) => console.log(split(100.5, 3).join(" + ")))`;
  const shares = spawnSync(process.execPath, ["--eval", trial], { encoding: "utf8" }).stdout.trim();
  if (!shares) return verdict("SHIP");
  const line =
    readFileSync(SOURCE, "utf8")
      .split("\n")
      .findIndex((text) => text.includes("oddCents =")) + 1;
  const text = `\`split(100.5, 3)\` now gives ${shares}, which is more than the bill. Refuse a fraction of a cent.`;
  return verdict("BLOCK", { text, path: SOURCE, line: line || undefined });
}

function reviewDiscount() {
  const trial = `import("./${DISCOUNT}").then(({ discount }) => console.log(String(discount(999, 10))))`;
  const price = spawnSync(process.execPath, ["--eval", trial], { encoding: "utf8" }).stdout.trim();
  if (!price.includes(".")) return verdict("SHIP");
  const text = `\`discount(999, 10)\` gives ${price}, which is no whole number of cents. Round it, as \`addTip\` does.`;
  return verdict("BLOCK", { text, path: DISCOUNT, line: 2 });
}

// Forgehand makes a link of each `path:line`.
function answer() {
  const places = readFileSync(SOURCE, "utf8")
    .split("\n")
    .flatMap((text, index) => (/Math\.(round|floor)/.test(text) ? `- ${SOURCE}:${index + 1}: \`${text.trim()}\`` : []));
  const summary = /round/i.test(task.question)
    ? `Amounts are rounded in these places:\n\n${places.join("\n")}`
    : "This script only knows where amounts are rounded. A real agent can answer any question about the code.";
  return { status: "answer", summary };
}

function guard() {
  const source = readFileSync(SOURCE, "utf8");
  if (source.includes(GUARD)) return done("This script knows no other repair, so it has changed nothing.");
  writeFileSync(SOURCE, source.replace("  const share =", `${GUARD}  const share =`));
  appendFileSync("test/bill.test.js", GUARD_TEST);
  commit("Refuse a fraction of a cent");
  return done("`split` now refuses a fraction of a cent, and a test holds it to that.");
}

// Committing is optional: Forgehand commits whatever an agent leaves.
function commit(message) {
  const author = ["-c", "user.name=Demo script", "-c", "user.email=script@example.invalid"];
  execFileSync("git", [...author, "commit", "--all", "-m", message], { stdio: "inherit" });
}

function testsPass() {
  return spawnSync(process.execPath, ["--test"], { stdio: "inherit", timeout: 60_000 }).status === 0;
}

function done(summary) {
  return { status: "done", summary };
}

function ask(question) {
  return { status: "questions", questions: [question] };
}

function verdict(verdict, ...findings) {
  return { status: "verdict", verdict, findings };
}
