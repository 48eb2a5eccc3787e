import { InvalidArgumentError } from "commander";

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function wholeNumber(least: number, most: number, complaint: string) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(complaint);
  };
}

export const parsePort = wholeNumber(0, 65_535, "A port is a number up to 65535.");
export const parseRun = wholeNumber(1, 999_999_999, "Runs are numbered from 1.");
export const parseSeconds = wholeNumber(1, 60, "It is a number of seconds from 1 to 60.");
export const parseLast = wholeNumber(1, 200, "It is a number of pull requests from 1 to 200.");

export function parseTokenName(text: string): string {
  if (/^\P{C}{1,100}$/u.test(text.trim())) return text.trim();
  throw new InvalidArgumentError("A name is one line of up to 100 characters.");
}

export function parseSearch(text: string): string {
  if (text.trim() !== "" && text.length <= 200) return text;
  throw new InvalidArgumentError("Give a word or a number to look for, in at most 200 characters.");
}

export function parseCap(text: string): number | "none" {
  if (text === "none") return text;
  if (/^\d{1,9}(\.\d{1,9})?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It is a number of US dollars above 0, or none.");
}
