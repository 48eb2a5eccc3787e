import type { Fact, ReviewRequestEffect, ThreadReplyEffect } from "@forgehand/shared/domain";
import { type Forges, type ForgeRepository, sameLogin } from "@forgehand/forges";
import type { Logger } from "@forgehand/observability/log";
import type { Context, Lease, WakeUp } from "@forgehand/queue";
import { type EffectRow, happened, type KeyedEvent, type Repository, type Tx } from "@forgehand/db";

/** One effect in hand. `settleMs` is the longest that a request to its destination is taken to stay in flight. */
export type Sending = { context: Context; log: Logger; lease: Lease; row: EffectRow; settleMs: number };

/** What to record, in the one transaction that marks an effect done. */
export type Done = {
  result?: object;
  /** How many duplicates were removed. */
  healed?: number;
  record?(tx: Tx): Promise<WakeUp[]>;
};

/** An effect on its way to one destination. `recheck` is the second look after a send whose fate was uncertain. */
export type Delivery = { sending: Sending; carryOut(): Promise<Done>; recheck?(): Promise<Done> };

/** One of an item's effects on the forge, with all that carrying it out takes. */
export type Job = Sending & {
  itemId: string;
  issue: number;
  repository: Repository;
  forge: ReturnType<Forges>;
  remote: ForgeRepository;
  redact: (text: string) => string;
  /** Markdown as it may be posted: redacted, cleaned and cut to the forge's length. */
  clean: (markdown: string) => string;
};

export type Outcome = Omit<Done, "record"> & {
  events?: KeyedEvent[];
  /** A pull request for intake to read now. */
  pull?: { number: number; branch: string };
  /** Further writes, which get turns of their own. */
  effects?: { key: string; effect: ThreadReplyEffect | ReviewRequestEffect }[];
  bundle?: { head: string; content: Uint8Array<ArrayBuffer> };
};

/** Tells the gate a fact, once for this effect and `name`. */
export const report = ({ row }: Job, name: string, fact: Fact): Outcome => ({
  events: [happened(`${row.key}/${name}`, fact)],
});

/** The bot's own pull requests never have the item's number. */
export const isPersonsPull = ({ issue }: Job, number: number) => number === issue;

export async function byBot<Post extends { author: string }>({ forge }: Job, posts: Post[]): Promise<Post[]> {
  const bot = await forge.bot();
  return posts.filter(({ author }) => sameLogin(author, bot));
}
