import type { ItemView } from "@forgehand/shared/domain";
import {
  countItems,
  listAsks,
  listItems,
  listProblems,
  listRequests,
  listSchedules,
  readSheet,
  type Standing,
  requireItem,
  unindexedItems,
} from "@forgehand/db";
import { Fault } from "@forgehand/shared/fault";
import type { CommonOptions } from "../config.ts";
import { itemDetails, matches, overview } from "../output/status.ts";
import { asJson } from "../output/text.ts";
import { masked, type Reader, reading } from "./reading.ts";

const MAX_PAGES = 1_000;
const PAGE_SIZE = 1_000;
const MATCHES_SHOWN = 50;

async function allItems({ db, config }: Reader, q?: string): Promise<ItemView[]> {
  const items: ItemView[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await listItems(db, config, { q, cursor, limit: PAGE_SIZE });
    items.push(...page.items);
    if (!page.next) break;
    cursor = page.next;
  }
  return items;
}

async function glance({ db, config }: Reader) {
  const { stages, waiting } = await countItems(db);
  const finished = stages.done + stages.abandoned;
  const all = Object.values(stages).reduce((sum, count) => sum + count, 0);
  const section = async (standing: Standing, total: number, limit: number) => ({
    items: (await listItems(db, config, { standing, limit })).items,
    total,
  });
  return {
    waiting: await section("waiting", waiting, 20),
    underWay: await section("under way", all - finished - waiting, 10),
    finished: await section("finished", finished, 5),
    problems: await listProblems(db),
    requests: await listRequests(db),
    schedules: await listSchedules(db),
  };
}

async function report(reader: Reader, reference: string | undefined, json = false): Promise<string> {
  if (reference === undefined) {
    if (!json) return overview(masked(reader, await glance(reader)));
    const [problems, requests] = [await listProblems(reader.db), await listRequests(reader.db)];
    const schedules = await listSchedules(reader.db);
    return asJson(masked(reader, { items: await allItems(reader), problems, requests, schedules }));
  }
  const item = masked(reader, await requireItem(reader, reference));
  if (json) return asJson(item);
  const open = masked(reader, await listAsks(reader.db, item.id)).find(({ rev }) => rev === item.ask?.rev);
  return itemDetails(item, masked(reader, await readSheet(reader.db, item.id)), open);
}

async function found(reader: Reader, q: string, json = false): Promise<string> {
  if ((await unindexedItems(reader.db, 1)).length > 0)
    console.error(
      "Some matches may be missing: older items are still to be indexed, which Forgehand does while it runs.",
    );
  if (json) return asJson(masked(reader, { items: await allItems(reader, q) }));
  return matches(masked(reader, await listItems(reader.db, reader.config, { q, limit: MATCHES_SHOWN })));
}

export async function status(
  reference: string | undefined,
  options: CommonOptions & { search?: string },
): Promise<void> {
  const { search, json } = options;
  if (search && reference !== undefined) {
    throw new Fault("bad_usage", "`status` takes an item or --search, not both.", {
      remedy: 'Put several words in quotes, as in --search "login page".',
    });
  }
  console.log(
    await reading(options, (reader) => (search ? found(reader, search, json) : report(reader, reference, json))),
  );
}
