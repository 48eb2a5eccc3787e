import { matching, optional, required, token, webUrl } from "@forgehand/config";
import { z } from "zod";
import type { ChatKind } from "../kind.ts";
import { localpart, type MatrixConfig } from "./config.ts";

const TAKES = "A chat of kind matrix takes url, token, room, storeKey.";
const room = matching(
  /^![!-~]+$/,
  "must be the room's id in quotes, such as \"!abc:example.org\", and not its alias. It is in the room's settings.",
);
const storeKey = matching(/^\S{16,}$/, "must be at least 16 characters, without spaces. Try `openssl rand -hex 32`.");

export const matrix: ChatKind<MatrixConfig> = {
  name: "matrix",
  title: "Matrix",
  settings: () =>
    z.object({
      url: required(webUrl, "The homeserver. It may have a path.", TAKES),
      token: required(token, "The bot's access token.", TAKES),
      room: required(room, "The id of the room, in quotes.", TAKES),
      storeKey: optional(
        storeKey,
        "The secret under which an encrypted room's keys are saved in the database. Without it, `token` is used.",
      ),
    }),
  secrets: (config) => [config.token, config.storeKey ?? []].flat(),
  misplaced: () => `does not belong here. ${TAKES}`,
  userId: {
    pattern: /^[^\s:@]+:\S+$/,
    wanted: 'must be a Matrix user id in quotes, such as "@lead:example.org".',
    prefix: "@",
  },
  mentionName: localpart,
  open: async (config, caFile, keys) => (await import("./index.ts")).matrixChat(config, caFile, keys),
};
