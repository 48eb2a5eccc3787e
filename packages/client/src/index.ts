export { askAndWait } from "./ask.ts";
export { type Client, openClient } from "./client.ts";
export type { ClientOptions } from "./connection.ts";
export { apiCalls } from "./http.ts";
export { readWords } from "./read-words.ts";
