import type { z } from "zod";
import { duration, durationOrNever } from "./duration.ts";
import { entryOf } from "./entry.ts";
import { agents, chats, forges, vms } from "./families.ts";
import { defaulted, optional, optionalList } from "./keys.ts";
import type { Kinds } from "./kind.ts";
import { fileFrom, pathFrom } from "./paths.ts";
import { projectKeys } from "./project.ts";
import { addressRange } from "./sign-in.ts";
import { host, listOf, login, named, SAFE_NAME, section, text, token, webUrl, wholeNumber } from "./values.ts";

/** The file's settings, each entry checked alone. */
export type Settings = z.output<ReturnType<typeof settingsSchema>>;

const ANY_NAME = {
  pattern: /^[^\p{Cc}]{1,200}$/u,
  wanted: "is not a usable name. Use one line of up to 200 characters.",
};

const server = section({
  host: defaulted(host, "127.0.0.1", "The address to listen on. A change needs a restart."),
  port: defaulted(wholeNumber(0, 65_535), 8700, "The port to listen on. A change needs a restart."),
  publicUrl: optional(webUrl, "That address as others reach it.", "`http://host:port`"),
  token: optional(
    token,
    "The API's bearer token. Set it when services do not share `dataDir`.",
    "Generated into `dataDir/server-token`",
  ),
  trustedProxies: optionalList(
    listOf(addressRange, "must be a list of addresses."),
    "Reverse proxies, by address or range, whose `X-Forwarded-For` tells clients apart for the limit on sign-ins.",
  ),
});

export function familiesOf(kinds: Kinds) {
  return { forges: forges(kinds.forges), chats: chats(kinds.chats), agents: agents(kinds.agents), vms: vms(kinds.vms) };
}

export function settingsSchema(folder: string, kinds: Kinds) {
  const families = familiesOf(kinds);
  const repo = text("must be owner/name, or the repository's URL.").describe(
    "`owner/name`, a clone URL or a web URL, of which only the owner and name are used. One project per repository.",
  );
  const certificate = fileFrom(folder).refine(
    (file) => file.text.includes("CERTIFICATE-----"),
    "holds no certificate. Give the CA's certificate in PEM form.",
  );
  return section({
    forges: named(SAFE_NAME, entryOf(families.forges, folder)).describe(
      "The forges that hold your repositories, by name.",
    ),
    chats: named(SAFE_NAME, entryOf(families.chats, folder)).describe("Chat rooms, by name."),
    operators: named(ANY_NAME, named(ANY_NAME, login)).describe(
      "The only people who can start, steer or approve work, each with an account on each forge and chat.",
    ),
    projects: named(SAFE_NAME, section({ repo, ...projectKeys(folder) })).describe("One entry for each repository."),
    agents: named(ANY_NAME, entryOf(families.agents, folder)).describe("Coding agents, by name."),
    vms: named(SAFE_NAME, entryOf(families.vms, folder)).describe("The machines on which runs happen, by name."),
    defaults: section(projectKeys(folder)).describe("Any project key but `repo`, for every project."),
    server: server.describe("The one port of webhooks, the API and the board."),
    dataDir: defaulted(
      pathFrom(folder),
      ".forgehand",
      "The folder for Forgehand's own files. It is hidden from git. A change needs a restart.",
    ),
    // A shorter lease would run out between renewals, and no step would ever be recorded.
    lease: defaulted(
      duration(500),
      "10s",
      "How soon another worker takes over from one that is frozen or unreachable. A killed one is replaced at once. At least `500ms`. A change needs a restart.",
    ),
    logRetention: defaulted(
      durationOrNever,
      "30d",
      "How long a run's log is kept after its end, or `never` to delete none.",
    ),
    caFile: optional(
      certificate,
      "A private CA's certificate, in PEM form, for the forge, git, chat, the model and the tools in a run. The public CAs stay trusted.",
    ),
  });
}
