import fc from "fast-check";

/** `TEST_SEED` repeats a run, and `TEST_EFFORT=100` tries a hundred times as many cases. */
const seed = Number(process.env.TEST_SEED ?? Math.floor(Math.random() * 2 ** 31));
const effort = Number(process.env.TEST_EFFORT ?? 1);
let isPrinted = false;

/** `fc.assert`, from a seed that is printed first, so that even a run that hangs can be repeated. */
export function check(property, { numRuns = 100, ...options } = {}) {
  if (!isPrinted) console.log(`Property tests: TEST_SEED=${seed}`);
  isPrinted = true;
  return fc.assert(property, { seed, numRuns: numRuns * effort, ...options });
}
