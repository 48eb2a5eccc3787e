// `npm run chaos`: reads the options, then runs the soak, one piece after another.
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { setUp } from "../../scripts/set-up/index.mjs";
import { runPiece } from "./piece.mjs";
import { describeTotals, readPieces } from "./totals.mjs";

const USAGE = "npm run chaos -- [--items N] [--seed N] [--minutes N] [--pieces N] [--memory MB] [--totals]";
const ITEMS_PER_PIECE = 70;
const MS_PER_PIECE = 570_000;

function readOptions() {
  const text = { type: "string" };
  const { values } = parseArgs({
    options: { items: text, seed: text, minutes: text, pieces: text, memory: text, totals: { type: "boolean" } },
  });
  const number = (name, most, otherwise) => {
    const given = values[name] ?? String(otherwise);
    if (/^[1-9]\d*$/.test(given) && Number(given) <= most) return Number(given);
    throw new Error(`--${name} must be a whole number from 1 to ${most}.`);
  };
  const items = number("items", 2_000, 200);
  return {
    items,
    seed: number("seed", 2 ** 32, randomInt(1, 1_000_000)),
    minutes: number("minutes", 1_440, 10 + Math.ceil(items / 2)),
    pieces: number("pieces", 2_000, 2_000),
    memoryMb: number("memory", 65_536, 4_000),
    onlyTotals: values.totals,
  };
}

/** Gives the reason why it failed, or null. */
async function soak({ items, seed, minutes, pieces, memoryMb }) {
  const deadline = Date.now() + minutes * 60_000;
  for (let index = 0, left = items; index < pieces && left > 0; index++) {
    const limitMs = Math.min(deadline - Date.now(), MS_PER_PIECE);
    if (limitMs <= 0) return `The soak did not end within ${minutes} minutes.`;
    const piece = await runPiece({ seed: seed + index, items: Math.min(left, ITEMS_PER_PIECE), limitMs, memoryMb });
    if (piece.failure) return `The piece of seed ${piece.seed} failed. ${piece.failure}`;
    left -= piece.items;
  }
  return null;
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\nUsage: ${USAGE}`);
  process.exit(2);
}
const failure = options.onlyTotals ? null : await setUp().then(() => soak(options));
console.log(describeTotals(readPieces()));
if (failure) console.error(failure);
process.exitCode = failure ? 1 : 0;
