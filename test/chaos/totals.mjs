// The record of every piece that this checkout has run, and their sum.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/set-up/programs.mjs";

export const SOAK_FOLDER = join(root, ".soak");
const FILE = join(SOAK_FOLDER, "pieces.jsonl");

export const recordPiece = (piece, file = FILE) => appendFileSync(file, `${JSON.stringify(piece)}\n`);

/** A piece's last record replaces the one that it began with. */
export function readPieces(file = FILE) {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return [...new Map(lines.map((line) => JSON.parse(line)).map((piece) => [piece.id, piece])).values()];
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const faultsIn = (piece) => sum(Object.values(piece.faults));

function describePiece(piece) {
  const { seed, commit, failure, items, seconds, peakMb, peakProcesses } = piece;
  if (failure) return `Seed ${seed} at ${commit}: FAILED, and not counted. ${failure}`;
  const cost = `${seconds} s, at most ${peakMb} MB and ${peakProcesses} processes`;
  return `Seed ${seed} at ${commit}: ${items} items, ${faultsIn(piece)} faults, ${cost}`;
}

export function describeTotals(pieces) {
  const passed = pieces.filter(({ failure }) => !failure);
  const total = (count) => sum(passed.map(count));
  const kinds = new Set(passed.flatMap(({ faults }) => Object.keys(faults)));
  return [
    ...pieces.map(describePiece),
    `Pieces: ${passed.length} passed, ${pieces.length - passed.length} failed`,
    `In those that passed: ${total(({ items }) => items)} items, ${total(faultsIn)} faults, ${total(({ seconds }) => seconds)} s`,
    ...[...kinds].map((kind) => `  ${total(({ faults }) => faults[kind] ?? 0)} × ${kind}`),
    `Operators had to step in ${total(({ recoveries }) => recoveries)} times`,
  ].join("\n");
}
