/**
 * Takes the text of a JSON object piece by piece, and gives the length of the piece up to the object's closing brace, or
 * null while that is still to come. Trying to parse after each piece would take quadratic time.
 */
export function createEndFinder(): (piece: string) => number | null {
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  return (piece) => {
    for (let at = 0; at < piece.length; at++) {
      const character = piece[at];
      if (isEscaped) isEscaped = false;
      else if (character === '"') isInString = !isInString;
      else if (isInString) isEscaped = character === "\\";
      else if (character === "{") depth++;
      else if (character === "}" && --depth === 0) return at + 1;
    }
    return null;
  };
}
