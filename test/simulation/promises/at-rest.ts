// What the forge and the chat must show at rest, whether or not the database has been restored.
import { DAY_MS } from "../../../services/gate/src/testing/samples.ts";

/** Each tick of a schedule gets one issue at most. */
export function checkRecords({ forge }, must) {
  const days = forge.records.map(({ firedMs }) => Math.floor(firedMs / DAY_MS));
  must(new Set(days).size === days.length, "a schedule opened two issues for one tick");
}

/** A comment that somebody has edited is no longer the bot's ask. */
export function checkAsksAreSingle({ forge, chat }, must) {
  const onForge = forge.timeline
    .filter(({ rev, edited }) => rev && !edited)
    .map(({ rev }) => `rev-${rev} on the issue`);
  const inChat = chat.posts.filter(({ rev }) => rev).map(({ rev, thread }) => `rev-${rev} in the thread ${thread}`);
  const twice = [...onForge, ...inChat].find((place, index, all) => all.indexOf(place) < index);
  must(!twice, `there is a second ${twice}`);
}

/** An edit may come before the first reading, and takes the message's place. */
export function checkAllIsRead({ forge, hearing, inbox, config }, must) {
  const isOwed = ({ words, actor, pull }) => words && config.operators.includes(actor) && !pull && !forge.deleted;
  const unread = forge.timeline.find((entry) => isOwed(entry) && !entry.edited && !inbox.has(`forge/${entry.id}`));
  must(!unread, `"${unread?.body}" was never read`);
  const unrouted = [...hearing.heard.values()].find(({ key, kind }) => kind === "said" && !inbox.has(`chat/${key}`));
  must(!unrouted, `"${unrouted?.text}" was heard, and came to nothing`);
}
