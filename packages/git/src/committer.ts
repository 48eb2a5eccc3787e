import type { SigningKey } from "./signature.ts";

export type Identity = { name: string; email: string };
/** Who the bot's commits belong to, and the key that signs them, if any. */
export type Committer = Identity & { key: SigningKey | null };

/** For commits that belong to no account. */
export const NOBODY: Identity = { name: "Forgehand", email: "forgehand@localhost" };

// An account's name is free text, and these characters would end a field of a commit.
const plain = (text: string) => text.replace(/[<>\p{Cc}]/gu, "").trim();

/** The project's settings, and the bot's account for what they leave out. */
export async function identityOf(
  { name, email }: { name: string | null; email: string | null },
  readAccount: () => Promise<Identity>,
): Promise<Identity> {
  if (name && email) return { name, email };
  const account = await readAccount();
  return { name: name ?? (plain(account.name) || NOBODY.name), email: email ?? plain(account.email) };
}

/** An author's or committer's line for `identity`, with the time that ends `line`. */
export const lineFor = ({ name, email }: Identity, line: string) =>
  `${name} <${email}> ${/\d{1,20} [+-]\d{4}$/.exec(line.slice(-30))?.[0] ?? "0 +0000"}`;

/** The same as a section of git's configuration. */
export function gitConfigOf({ name, email }: Identity): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  return `[user]\n\tname = ${quoted(name)}\n\temail = ${quoted(email)}\n`;
}
