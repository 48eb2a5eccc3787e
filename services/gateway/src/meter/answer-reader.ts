import { StringDecoder } from "node:string_decoder";
import { createEventFeed } from "./event-data.ts";
import { createEndFinder } from "./object-end.ts";
import { Answer, NO_TOKENS, TOKENS_OF, type Tokens, totalOf, type Usage } from "./usage.ts";

/** The most that is kept of one event, or of an answer that is not streamed. A larger one is estimated. */
const MAX_KEPT_CHARS = 8 * 1024 * 1024;
const CHARS_PER_TOKEN = 4;
const MAX_DEPTH = 5;
/** Keys of a delta that hold none of the model's words. */
const LABELS = new Set(["type", "role", "id", "signature", "stop_reason"]);

/** `estimated`: the provider has given no figure at all. `tier` is the service tier, which can change the price. */
export type Count = { tokens: Tokens; estimated: boolean; model?: string; tier?: string };

/** What a chunk has brought: nothing, the first figures, or the final ones. */
export type News = "none" | "first" | "final";

type Json = Record<string, unknown>;
const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;

function parse(text: string): Json | null {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}

function charsIn(value: unknown, depth = 0): number {
  if (typeof value === "string") return value.length;
  if (!isObject(value) || depth > MAX_DEPTH) return 0;
  return Object.entries(value).reduce((sum, [key, part]) => sum + (LABELS.has(key) ? 0 : charsIn(part, depth + 1)), 0);
}

const isGiven = (value: unknown) => (isObject(value) ? Object.values(value).some(Boolean) : Boolean(value));

const choicesOf = (event: Json): Json[] => (Array.isArray(event.choices) ? event.choices.filter(isObject) : []);

/** Some servers give a running total in every chunk of a chat. */
function endsAnswer(event: Json): boolean {
  if (typeof event.type === "string")
    return /^(?:message_delta|response\.(?:completed|incomplete|failed))$/.test(event.type);
  return choicesOf(event).every((choice) => choice.finish_reason);
}

/** Reads a successful answer as it passes, streamed or not, and knows at each moment what it has used. */
export class AnswerReader {
  readonly #api: keyof typeof TOKENS_OF;
  readonly #requestBytes: number;
  readonly #decoder = new StringDecoder();
  readonly #readEvents = createEventFeed({
    maxChars: MAX_KEPT_CHARS,
    onData: (data) => this.#takeEvent(data),
    onTooLarge: () => (this.#outputChars += MAX_KEPT_CHARS),
  });
  #form: "unknown" | "events" | "whole" = "unknown";
  readonly #findEnd = createEndFinder();
  /** Null once it has ended, or is too large to keep. */
  #whole: string | null = "";
  #usage: Usage = {};
  #model: string | undefined;
  #outputChars = 0;
  #news: News = "none";
  #isFinal = false;
  #hasFailed = false;

  constructor(api: keyof typeof TOKENS_OF, requestBytes: number) {
    this.#api = api;
    this.#requestBytes = requestBytes;
  }

  read(chunk: Uint8Array): News {
    this.#news = "none";
    const decoded = this.#decoder.write(chunk);
    // This drops a byte order mark too.
    const text = this.#form === "unknown" ? decoded.trimStart() : decoded;
    // Not every server labels its streams, so the content decides.
    if (this.#form === "unknown" && text) this.#form = text.startsWith("{") ? "whole" : "events";
    if (this.#form === "whole") this.#readWhole(text);
    else this.#readEvents(text);
    return this.#news;
  }

  /** A stream's last event may lack its blank line. */
  end(): void {
    if (this.#form === "events") this.#readEvents("\n\n");
  }

  count(): Count {
    const known = { model: this.#model, tier: this.#usage.service_tier };
    const given = TOKENS_OF[this.#api](this.#usage);
    const estimated = totalOf(given) === 0;
    if (this.#isFinal) return { ...known, tokens: given, estimated };
    // An error in place of the answer, such as an overload, is not billed.
    if (estimated && this.#hasFailed && this.#outputChars === 0) return { ...known, tokens: NO_TOKENS, estimated };
    const output = Math.max(given.output, Math.ceil(this.#outputChars / CHARS_PER_TOKEN));
    const input = totalOf(given) > given.output ? given.input : Math.ceil(this.#requestBytes / CHARS_PER_TOKEN);
    return { ...known, tokens: { ...given, input, output }, estimated };
  }

  #readWhole(text: string): void {
    this.#outputChars += text.length;
    if (this.#whole === null) return;
    const end = this.#findEnd(text);
    const kept = this.#whole + text.slice(0, end ?? text.length);
    const fits = kept.length <= MAX_KEPT_CHARS;
    this.#whole = fits && end === null ? kept : null;
    const answer = fits && end !== null && parse(kept);
    if (answer) this.#takeUsage(answer, true);
  }

  #takeEvent(data: string): void {
    const event = parse(data);
    if (!event) return;
    for (const { delta } of [event, ...choicesOf(event)]) this.#outputChars += charsIn(delta);
    if (event.error || event.type === "error" || event.type === "response.failed") this.#hasFailed = true;
    const answer = [event.message, event.response].find(isObject) ?? event;
    if (isObject(answer.usage)) this.#takeUsage(answer, endsAnswer(event));
  }

  /** Later figures are running totals, so they replace the earlier ones. A zero stands for one that is not repeated. */
  #takeUsage(answer: Json, isLast: boolean): void {
    const { data } = Answer.safeParse(answer);
    if (!data) return;
    const hasFigures = () => totalOf(TOKENS_OF[this.#api](this.#usage)) > 0;
    const hadFigures = hasFigures();
    const given = Object.entries({ ...data.usage, service_tier: data.service_tier ?? data.usage.service_tier });
    this.#usage = { ...this.#usage, ...Object.fromEntries(given.filter(([, value]) => isGiven(value))) };
    this.#model = data.model ?? this.#model;
    if (!hasFigures()) return;
    this.#isFinal ||= isLast;
    if (isLast) this.#news = "final";
    else if (!hadFigures) this.#news = "first";
  }
}
