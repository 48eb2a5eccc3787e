import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { type ForgeConfig, kindOf, ok, toForgeUrl, toWebUrl } from "@forgehand/config";
import { isFault } from "@forgehand/shared/fault";
import type { ForgeSetup } from "@forgehand/forges";
import { FORGE_KINDS, type ForgeKind } from "@forgehand/forges/registry";
import { failureOf, within } from "../doctor/finding.ts";
import { judgeOperator } from "../doctor/forge.ts";
import { type Answering, findKind, requireKind } from "../doctor/kind.ts";
import { accept, badUsage, type Dialog, obtain } from "./dialog.ts";

const MAX_PEM_BYTES = 16 * 1024 * 1024;

export type AddressFlags = { url?: string; kind?: string; caFile?: string };
export type Address = { url: string; kind: ForgeKind; caFile: string | null };

/** The forge as `init` writes it, but with no credentials. */
export function forgeAt(url: string, kind: string): ForgeConfig {
  const rest = { label: "forgehand", webhookSecret: null, oauth: null, pollMs: 10_000, settleMs: 30_000 };
  return { name: "main", kind, url, token: "", app: null, ...rest };
}

export function checkedToken(text: string): string {
  if (/^[!-~]+$/.test(text)) return text;
  throw badUsage("That is not a token: it is empty, or holds a space or an unusual character.", "Copy it again.");
}

export function readGivenFile(given: string, remedy: string): { path: string; text: string } {
  const path = resolve(given.replace(/^~(?=\/)/, homedir()));
  try {
    return { path, text: statSync(path).size > MAX_PEM_BYTES ? "" : readFileSync(path, "latin1") };
  } catch {
    throw badUsage(`${path} cannot be read.`, remedy);
  }
}

function checkedCaFile(given: string): string {
  const { path, text } = readGivenFile(given, "Give the file with the CA's certificate.");
  if (text.includes("CERTIFICATE-----")) return path;
  throw badUsage(`${path} holds no certificate.`, "Give the CA's certificate in PEM form.");
}

async function identify(url: string, kind: string | undefined, caFile: string | null): Promise<Answering> {
  const config = forgeAt(url, kind ?? "");
  if (!kind) return findKind(config, caFile);
  const mend = (found: string) => `Give --kind ${found}, or leave --kind out.`;
  return { kind: kindOf(FORGE_KINDS, config), product: await requireKind(config, caFile, mend) };
}

export async function askAddress(dialog: Dialog, given: AddressFlags): Promise<Address> {
  let caFile = given.caFile ? checkedCaFile(given.caFile) : null;
  const message = "The forge's address, such as https://github.com or https://git.example.org";
  return obtain(dialog, given.url, { message }, async (answer) => {
    const typed = toWebUrl(answer.includes("://") ? answer : `https://${answer}`);
    if (!typed)
      throw badUsage("That is not an address.", "Give one like https://git.example.org, with no login in it.");
    const url = toForgeUrl(FORGE_KINDS, typed);
    const { kind, product } = await within(identify(url, given.kind, caFile)).catch(async (error: unknown) => {
      if (!dialog.ask || !isFault(error, "forge_untrusted")) throw error;
      dialog.tell({ ...failureOf(error), remedy: null });
      const file = await dialog.ask.text({ message: "The file with your CA's certificate (PEM)", optional: true });
      if (!file) throw error;
      caFile = checkedCaFile(file);
      return within(identify(url, given.kind, caFile));
    });
    dialog.tell(ok(`${product} answers at ${url}.`));
    return { url, kind, caFile };
  });
}

export async function askOperator(
  dialog: Dialog,
  { forge, bot }: { forge: ForgeSetup; bot: string },
  repo: string,
  given?: string,
): Promise<string> {
  const others = (await within(forge.listAssignable(repo))).filter((login) => login !== bot);
  const message = "Your own login. Only you will be able to start and approve work";
  return obtain(dialog, given, { message, initial: others.length === 1 ? others[0] : undefined }, async (answer) => {
    const login = answer.replace(/^@/, "");
    if (!/^\w[\w.-]*$/.test(login))
      throw badUsage("That is not a login.", "Give one, and not a full name or an e-mail.");
    accept(dialog, await within(judgeOperator(forge, login, bot, [repo])));
    return login;
  });
}
