import { scalar, VARIABLE } from "./values.ts";

const SIZE = /^(\d{1,15}(?:\.\d{1,15})?) ?([MGTmgt])(i?[Bb]?)$/;
const MIB = 1024 ** 2;

/** In bytes. `GB` is decimal, and a bare `G` binary, as systemd and Docker read it. */
const sizeWithin = (least: number, most: number, complaint: string) =>
  scalar(complaint, (text) => {
    const [, amount, prefix = "", suffix = ""] = SIZE.exec(text) ?? [];
    const unit = (suffix.toUpperCase() === "B" ? 1000 : 1024) ** ("MGT".indexOf(prefix.toUpperCase()) + 2);
    const bytes = Math.round(Number(amount) * unit);
    return bytes >= least && bytes <= most ? bytes : undefined;
  }).meta({ type: "string", pattern: `${SIZE.source}|${VARIABLE}` });

export const size = sizeWithin(
  16 * MIB,
  1024 ** 5,
  "must be a size with its unit, such as 512MiB or 8GiB, of at least 16MiB.",
);

/** A change is held in memory whole, and stored as one row. */
export const MAX_CHANGE_BYTES = 128 * MIB;
export const changeSize = sizeWithin(1000 ** 2, MAX_CHANGE_BYTES, "must be a size with its unit, from 1MB to 128MiB.");

/** As the configuration would have it. */
export function sizeText(bytes: number): string {
  const base = bytes % 1024 ** 2 !== 0 && bytes % 1000 ** 2 === 0 ? 1000 : 1024;
  const power = bytes >= base ** 3 ? 3 : 2;
  return `${Number((bytes / base ** power).toFixed(2))}${power === 3 ? "G" : "M"}${base === 1024 ? "i" : ""}B`;
}
