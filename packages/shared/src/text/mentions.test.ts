import { expect, test } from "vitest";
import { mentionsIn } from "./mentions.ts";

test.each([
  ["@Bot help", ["bot"]],
  ["Ask @bot. Or (@my-bot.v2), or @bot...", ["bot", "my-bot.v2"]],
  ["lead@bot.example, @bot/ui, https://example.org/@bot", []],
])("the names mentioned in %j are %j", (text, names) => {
  expect(mentionsIn(text)).toEqual(names);
});
