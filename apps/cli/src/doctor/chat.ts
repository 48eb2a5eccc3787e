import { openChat } from "@forgehand/chats";
import { type ChatConfig, type Config, fail, ok, type Verdict, warn } from "@forgehand/config";
import { isFault } from "@forgehand/shared/fault";

export async function judgeChat(config: Config, chat: ChatConfig): Promise<Verdict> {
  const entry = `chats.${chat.name}`;
  try {
    const opened = await openChat(chat, config.caFile);
    const { bot, encrypted, members, warning } = await opened.inspect();
    const operators = [...config.operators.values()].flatMap(({ accounts }) => accounts.get(chat.name) ?? []);
    const among = (ids: string[], id: string) => ids.some((other) => other.toLowerCase() === id.toLowerCase());
    if (among(operators, bot)) {
      return fail(`${bot} is both the bot and an operator.`, "Give the bot an account of its own, and use its token.");
    }
    if (operators.length === 0) {
      return warn(
        "No operator has an account here, so nobody is obeyed.",
        `Add "${chat.name}: USER_ID" to an operator.`,
      );
    }
    const absent = operators.filter((id) => members && !among(members, id));
    if (absent.length > 0) {
      return warn(`Not in the room: ${absent.join(", ")}.`, "Invite them, or correct their ids under operators.");
    }
    if (warning) return warn(warning.message, warning.remedy);
    return ok(`${bot} is in ${chat.room}, ${encrypted ? "which is end-to-end encrypted" : "and can read it"}.`);
  } catch (error) {
    if (!isFault(error)) throw error;
    const unreachable = `Check ${entry}.url, and that the server is running and can be reached from here.`;
    return fail(error.message, error.remedy ?? unreachable);
  }
}
