// The four sections whose entries have a kind, each with the keys that all of its kinds share.
import { z } from "zod";
import { duration } from "./duration.ts";
import { defaulted, optional, optionalList } from "./keys.ts";
import { prices } from "./prices.ts";
import { oauth } from "./sign-in.ts";
import { size } from "./size.ts";
import { valueAt } from "./tree.ts";
import { commands, count, env, label, oneOf, scalar, section, text, VARIABLE, webUrl, wholeNumber } from "./values.ts";

type Titled = { name: string; title: string };
type Hosted = Titled & { hostedUrl?: (url: string) => string | null };
type Entry<Family extends (kinds: never) => { common: z.ZodType }> = { name: string; kind: string } & Omit<
  z.output<ReturnType<Family>["common"]>,
  "kind"
>;

/** A bot that is an app of the forge, and has no account. `privateKey` is in PEM form. */
export type ForgeApp = { id: string; privateKey: string; keyFile?: string };
/** The bot has either a token or an app. */
export type ForgeConfig = Entry<typeof forges> & { token: string | null; app: ForgeApp | null };
/** `url` is the API's, without a trailing slash. `room` is the id of the room or channel. */
export type ChatConfig = Entry<typeof chats> & { url: string; room: string };
/** `command` is the program and its leading arguments. */
export type AgentConfig = Entry<typeof agents> & { command: string[] };
/** Each kind of runtime adds keys of its own. */
export type VmConfig = Entry<typeof vms>;

const settle = defaulted(duration(0), "30s", "The longest that a request is taken to stay in flight.");

function kindKey(kinds: readonly Titled[]) {
  const choices = kinds.map(({ name, title }) => `\`${name}\` (${title})`);
  return { schema: oneOf(...kinds.map(({ name }) => name)), description: `One of ${choices.join(", ")}.` };
}

/** The kind whose hosted service is at the address, if there is one. */
export function hostedKind<Kind extends Hosted>(kinds: readonly Kind[], url: string): Kind | undefined {
  return kinds.find((kind) => kind.hostedUrl?.(url));
}

/** The forge's front page. People often give the address of its API. */
export function toForgeUrl(kinds: readonly Hosted[], url: string): string {
  const front = url.replace(/\/api\/v\d$/, "");
  return hostedKind(kinds, front)?.hostedUrl?.(front) ?? front;
}

export function forges<Kind extends Hosted>(kinds: readonly Kind[]) {
  const { schema, description } = kindKey(kinds);
  const url = webUrl.transform((given) => toForgeUrl(kinds, given));
  const hosted = kinds.filter((kind) => kind.hostedUrl).map(({ name }) => `\`${name}\` at its hosted service, else `);
  const secret = scalar("must be text. Put it in single quotes.", (value) => value);
  const common = z
    .object({
      kind: optional(schema, description, `${hosted.join("")}\`${kinds[0]?.name}\``),
      url: url.describe("The address of the forge's front page. It may have a path."),
      label: defaulted(label, "forgehand", "Putting this label on an issue does what assigning the bot does."),
      webhookSecret: optional(secret, "The secret of its webhooks. Without it, Forgehand only polls.").transform(
        (given) => given || null,
      ),
      oauth: optional(oauth, "An OAuth application there, with which operators sign in to the board."),
      poll: defaulted(duration(1), "10s", "Time between polls."),
      settle,
    })
    .transform(({ poll, settle, ...rest }) => ({ ...rest, pollMs: poll, settleMs: settle }));
  function defaultKind(entry: unknown) {
    const address = url.safeParse(valueAt(entry, ["url"])).data;
    return address ? (hostedKind(kinds, address) ?? kinds[0]) : undefined;
  }
  return { noun: "a forge", kinds, common, defaultKind };
}

export function chats<Kind extends Titled>(kinds: readonly Kind[]) {
  const { schema, description } = kindKey(kinds);
  const common = z
    .object({ kind: schema.describe(description), settle })
    .transform(({ settle, ...rest }) => ({ ...rest, settleMs: settle }));
  return { noun: "a chat", kinds, common };
}

export function agents<Kind extends Titled>(kinds: readonly Kind[]) {
  const { schema, description } = kindKey(kinds);
  const common = z.object({
    kind: schema.describe(description),
    model: optional(text("must be a model's name."), "The model to use.", "The agent's own"),
    prices: optional(
      prices,
      "US dollars for a million tokens, for every model that this agent uses.",
      "The price list",
    ),
    slots: optional(count, "Runs of this agent at once, over all VMs.", "No limit"),
    env: env.describe("All that the agent gets of the environment, besides `PATH` and a `HOME` of its own."),
  });
  return { noun: "an agent", kinds, common };
}

const processors = scalar("must be a number of processors, such as 4 or 0.5.", (value) =>
  /^\d{1,4}(?:\.\d{1,2})?$/.test(value) && Number(value) > 0 ? Number(value) : undefined,
).meta({ type: ["number", "string"], exclusiveMinimum: 0, pattern: VARIABLE });

const SHARE = "A share of the VM's";
const vmLimits = section({
  memory: optional(size, "Memory, such as `8GiB`. Files in the sandbox's `/tmp` and `/dev/shm` count.", SHARE),
  cpus: optional(processors, "Processors.", SHARE),
  processes: optional(wholeNumber(16, 4_000_000), "Processes and threads at once.", SHARE),
});

export function vms<Kind extends Titled>(kinds: readonly Kind[]) {
  const { schema, description } = kindKey(kinds);
  const common = z.object({
    kind: optional(schema, description, `\`${kinds[0]?.name}\``),
    slots: defaulted(count, 2, "Runs at once."),
    limits: vmLimits.describe("What each run may use. A run that takes more memory or processes is ended."),
    installCache: defaulted(size, "20GiB", "Disk for the results of `install`. The least recently used go first."),
    reimage: optionalList(
      commands,
      "Shell commands that rebuild the VM when an agent finds it broken. They run on Forgehand's machine, in this file's folder.",
    ),
  });
  return { noun: "a VM", kinds, common, defaultKind: () => kinds[0] };
}
