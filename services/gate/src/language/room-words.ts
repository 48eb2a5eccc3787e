import { distance } from "fastest-levenshtein";
import type { Command } from "./commands.ts";
import { sortedLetters } from "./near-miss.ts";
import { openingOf, readMessage } from "./read-message.ts";

/** What a message means at a chat's top level, where most of what people say is not meant for the bot. */
export type RoomWords =
  | { kind: "new"; project: string; text: string; allGates: boolean; isQuestion: boolean }
  | { kind: "command"; command: Command; line: string }
  /** `nearest` is the project that was probably meant. */
  | { kind: "unknown_project"; name: string; nearest: string | null }
  | { kind: "talk" };

function lookUp(name: string, projects: string[]): string | RoomWords {
  const typed = name.toLowerCase();
  const exact = projects.find((each) => each === name) ?? projects.find((each) => each.toLowerCase() === typed);
  if (exact) return exact;
  const isTypoOf = (project: string) =>
    typed.length > 3 &&
    (distance(typed, project) <= (project.length > 7 ? 2 : 1) || sortedLetters(typed) === sortedLetters(project));
  return { kind: "unknown_project", name, nearest: projects.find((each) => isTypoOf(each.toLowerCase())) ?? null };
}

export function readRoomWords(text: string, projects: string[]): RoomWords {
  const opening = openingOf(text, "");
  if (opening.kind !== "line") return { kind: "talk" };

  const [, verb, name = "", rest = ""] = /^(new|use|ask) ([\w.-]{0,62}\w)[:,.!]?(?: (.*))?$/i.exec(opening.line) ?? [];
  if (verb) {
    const project = lookUp(name, projects);
    const isQuestion = verb.toLowerCase() === "ask";
    if (typeof project !== "string") return project;
    const request = [rest, opening.below, opening.above].filter(Boolean).join("\n\n");
    return { kind: "new", project, text: request, allGates: verb.toLowerCase() === "use", isQuestion };
  }

  const reading = readMessage(text, "");
  if (reading.kind !== "command") return { kind: "talk" };
  const { command } = reading;
  const { line } = opening;
  if (!("project" in command) || command.project === null) return { kind: "command", command, line };
  const project = lookUp(command.project, projects);
  return typeof project === "string" ? { kind: "command", command: { ...command, project }, line } : project;
}
