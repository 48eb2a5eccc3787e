// Holds each write on its way to a forge or a chat, until the test passes it on or drops it.
import { EFFECTS_BY_PROJECT } from "./projects.ts";
import { LISTED_POINTS, pointName } from "./writes.ts";

/** In the publisher's order: what is not done, and then the second looks. */
const inHand = (unfinished) => `
  SELECT DISTINCT ON ("groupName") type || CASE WHEN "doneAt" IS NULL THEN '' ELSE ' recheck' END AS type, "itemId"
  FROM ${EFFECTS_BY_PROJECT} WHERE queue = $1 AND project = $2 AND (${unfinished})
  ORDER BY "groupName", CASE WHEN "doneAt" IS NOT NULL THEN "recheckAt" END NULLS FIRST, id`;

/**
 * A front is one project's traffic through a proxy: `{ proxy, under?, project, product, queue, writeIn, alter? }`.
 * `under` is in the paths of its requests, if the proxy is shared. `writeIn` names a request, or gives null for one that
 * it knows to change nothing. `alter` changes the answers to those. `unfinished` is SQL for the effects that may send.
 */
export function holdRequests(pool, fronts, unfinished) {
  const held = new Set();
  const arrived = [];

  /** Each group has one effect in hand. A post in an item's thread holds the item's id, and one to the room does not. */
  async function typeOfSender({ product, queue, project }, what, { text }) {
    if (what.includes("/lfs/")) return "lfs.upload";
    const { rows } = await pool.query(inHand(unfinished), [queue, project]);
    const able = rows.filter(({ type }) => LISTED_POINTS.includes(pointName({ place: product, type, what })));
    const likeliest = able.find(({ itemId }) => itemId && text.includes(itemId)) ?? able.find(({ itemId }) => !itemId);
    return (likeliest ?? able[0] ?? rows[0])?.type ?? "no effect";
  }

  async function receive(proxy, request) {
    const ofProxy = fronts.filter((front) => front.proxy === proxy);
    const front = ofProxy.find(({ under = "" }) => request.path.includes(under)) ?? ofProxy[0];
    const { product, project, writeIn, alter = (response) => response } = front;
    const what = writeIn(request);
    if (!what) return request.answer(alter(await request.forward()));
    held.add(request);
    const type = await typeOfSender(front, what, request);
    if (!held.has(request)) return;
    arrived.push({
      place: product,
      type,
      what,
      project,
      async pass() {
        held.delete(request);
        await request.pass();
      },
      async happen() {
        const { status } = await request.forward();
        if (status >= 300) throw new Error(`${product} answered ${status} to ${what}, so nothing was written.`);
      },
    });
  }

  for (const proxy of new Set(fronts.map((front) => front.proxy)))
    proxy.intercept("anything", (request) => receive(proxy, request));

  return {
    /** The writes that have come to be held since the last call. */
    take: () => arrived.splice(0),
    dropAll() {
      for (const request of held) request.drop();
      held.clear();
      arrived.length = 0;
    },
  };
}
