import { z } from "zod";
import { optional } from "./keys.ts";
import { fileFrom } from "./paths.ts";
import { readSigningKey } from "./signing-key.ts";
import { matching, section } from "./values.ts";

const name = matching(/^[^<>\p{Cc}]{1,200}$/u, "must be a name on one line, without < or >.");
const email = matching(/^[^<>@\s\p{Cc}]{1,200}@[^<>@\s\p{Cc}]{1,200}$/u, "must be an e-mail address.");

export function commits(folder: string) {
  const signingKey = fileFrom(folder).transform((file, context) => {
    const key = readSigningKey(file.text);
    if (typeof key !== "string") return { ...file, ...key };
    context.addIssue({ code: "custom", message: key });
    return z.NEVER;
  });
  return section({
    name: optional(name, "The author and committer of the bot's commits.", "That of the bot's account"),
    email: optional(email, "Their e-mail address.", "That of the bot's account"),
    signingKeyFile: optional(
      signingKey,
      "A private SSH key to sign with: Ed25519 or RSA, with no passphrase.",
      "Unsigned",
    ),
  });
}
