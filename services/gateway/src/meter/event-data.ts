import { createParser } from "eventsource-parser";

/** The parser keeps some 50 bytes for each line of an event, however short, until it hands the event over. */
const LINES_PER_PART = 256;
/** Ends an event, and begins one with an empty line, which stands for the break between the two. */
const NEXT_PART = "\ndata:\n";

type Listener = { maxChars: number; onData: (data: string) => void; onTooLarge: () => void };

/** Takes an event stream piece by piece, and gives each event's data. One of many lines is gathered in parts. */
export function createEventFeed({ maxChars, onData, onTooLarge }: Listener): (text: string) => void {
  let earlierParts = "";
  let lines = 0;
  let isPart = false;
  let hasOverflowed = false;
  let endedInReturn = false;

  const parser = createParser({
    maxBufferSize: maxChars,
    onEvent(event) {
      const data = earlierParts + event.data;
      earlierParts = "";
      lines = 0;
      if (data.length > maxChars) onTooLarge();
      else if (isPart) earlierParts = data;
      else onData(data);
    },
    onError({ type }) {
      if (type === "max-buffer-size-exceeded") hasOverflowed = true;
    },
  });

  function feed(text: string): void {
    parser.feed(text);
    if (!hasOverflowed) return;
    hasOverflowed = false;
    earlierParts = "";
    parser.reset();
    onTooLarge();
  }

  function takePart(): void {
    isPart = true;
    feed(NEXT_PART);
    isPart = false;
    lines = 0;
  }

  return (given) => {
    if (!given) return;
    // With one kind of line end, the parser holds nothing back at the end of a line.
    const text = given.slice(endedInReturn && given.startsWith("\n") ? 1 : 0).replaceAll(/\r\n?/g, "\n");
    endedInReturn = given.endsWith("\r");
    // A line at a time, since the parser drops the rest of what it was given when an event is too large.
    for (const line of text.match(/[^\n]+\n{0,2}|\n+/g) ?? []) {
      feed(line);
      if (line.endsWith("\n") && ++lines >= LINES_PER_PART) takePart();
    }
  };
}
