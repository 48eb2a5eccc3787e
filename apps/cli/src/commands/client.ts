import { askAndWait, type ClientOptions, openClient, readWords } from "@forgehand/client";
import type { Nudge } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { KINDS } from "../config.ts";
import { messageReport, requestReport, startReport } from "../output/answers.ts";
import { asJson, visible } from "../output/text.ts";

const ANSWER_WAIT_MS = 3_600_000;

type Options = ClientOptions & { json?: boolean };

const clientFor = (options: Options) => openClient(options, "command line", KINDS);

export async function say(item: string, words: string[], options: Options): Promise<void> {
  const result = await clientFor(options).say(item, { text: await readWords(words) });
  if (options.json) console.log(asJson(result));
  if (result.outcome === "refused") throw new Fault("refused", messageReport(result));
  if (!options.json) console.log(messageReport(result));
}

export async function newItem(project: string, words: string[], options: Options & { allGates?: boolean }) {
  const start = await clientFor(options).start({ project, text: await readWords(words), allGates: options.allGates });
  console.log(options.json ? asJson(start.item) : startReport(start));
}

export async function ask(where: string, words: string[], options: Options & { wait: boolean }): Promise<void> {
  const text = await readWords(words);
  let told = "";
  const asked = await askAndWait(
    clientFor(options),
    where.includes("#") ? { item: where, text } : { project: where, text },
    {
      waitMs: options.wait ? ANSWER_WAIT_MS : 0,
      onPending({ item, reason }) {
        if (reason !== told) console.error(visible(`Waiting for the answer on ${item}. ${reason}`));
        told = reason;
      },
    },
  );
  const place = asked.url ?? `the item ${asked.item}`;
  if (options.json) console.log(asJson(asked));
  if (asked.state === "failed")
    throw new Fault("refused", visible(`There is no answer on ${asked.item}. ${asked.reason}`));
  if (asked.state === "pending" && options.wait) {
    throw new Fault("no_answer", "No answer came in an hour.", { remedy: `Do not ask again: it will be on ${place}.` });
  }
  if (options.json) return;
  if (asked.state !== "answered") return console.log(visible(`Asked. The answer will be on ${place}`));
  console.log(visible(asked.answer));
  console.error(visible(`\nTo follow up: forgehand ask '${asked.item}' TEXT`));
}

export async function requests(action: "retry" | "dismiss" | undefined, id: string | undefined, options: Options) {
  if (action && !id) {
    throw new Fault("bad_usage", `Name the request to ${action}.`, { remedy: "`forgehand requests` lists the ids." });
  }
  const client = clientFor(options);
  const result = await (action && id ? client.settleRequest(action, id) : client.requests());
  console.log(options.json ? asJson(result) : requestReport(result.requests));
}

export const nudge = (type: Nudge["type"]) => async (item: string, options: Options) => {
  const result = await clientFor(options).nudge(type, item);
  console.log(options.json ? asJson(result) : visible(result.message));
};

export const mcp = async (options: Options & { allowApprove?: boolean }) =>
  (await import("@forgehand/mcp")).serveMcp(options, KINDS);
