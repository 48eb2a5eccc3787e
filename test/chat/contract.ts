import { expect, test as plainTest, vi } from "vitest";

const until = (look) => vi.waitUntil(look, { timeout: 30_000, interval: 10 });

export const draft = (identity, more = {}) => ({
  identity,
  thread: null,
  markdown: `This is ${identity}.`,
  moreUrl: "https://forge.example.org/demo/issues/1",
  mention: null,
  approvableRev: null,
  ...more,
});

/** Stands in for the database: it keeps a position, and passes over keys that it has. */
export function inboxOf(chat) {
  let running = null;
  const inbox = {
    position: null,
    readAt: null,
    threads: [],
    /** Repeats included. */
    deliveries: [],
    heard: [],
    stores: [],
    connections: [],
    /** For each finished read, when it began and the keys that had been stored at its end. */
    reads: [],
    failure: null,

    /** Returns once it is connected or has failed. */
    async start() {
      const stopping = new AbortController();
      const before = inbox.connections.length;
      inbox.failure = null;
      const listening = chat.listen({
        signal: stopping.signal,
        position: inbox.position,
        readAt: inbox.readAt,
        threads: async () => inbox.threads,
        connected: async (room) => void inbox.connections.push({ ...room, position: inbox.position }),
        async beginRead() {
          const from = performance.now();
          return async () => void inbox.reads.push({ from, keys: inbox.heard.map(({ key }) => key) });
        },
        async store(heard, position) {
          inbox.stores.push({ heard, position });
          inbox.deliveries.push(...heard);
          for (const one of heard) if (!inbox.heard.some(({ key }) => key === one.key)) inbox.heard.push(one);
          inbox.position = position ?? inbox.position;
        },
      });
      running = { stopping, ended: listening.catch((error) => (inbox.failure = error)) };
      await until(() => inbox.failure || inbox.connections.length > before);
    },
    async stop() {
      running?.stopping.abort();
      await running?.ended;
    },
    waitFor: (matches) =>
      until(() => {
        if (inbox.failure) throw inbox.failure;
        return inbox.heard.find(matches);
      }),
    hears: (key) => inbox.waitFor((one) => one.key === key),
  };
  return inbox;
}

/** A `test` that gives each case a fresh `room`, the `chat` on it, and an `inbox` that is not listening yet. */
export function chatTest(startRoom, open) {
  return plainTest.extend({
    // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    room: async ({}, use) => {
      const room = await startRoom();
      await use(room);
      await room.close();
    },
    chat: ({ room }, use) => use(open(room.config)),
    inbox: async ({ chat }, use) => {
      const inbox = inboxOf(chat);
      await use(inbox);
      await inbox.stop();
    },
  });
}

/** What every chat adapter does, seen through its room's driver alone. `open(config)` gives the `Chat`. */
export function chatContract(startRoom, open) {
  const test = chatTest(startRoom, open);

  test("hears people from the first start on, by user id, and never itself", async ({ room, chat, inbox }) => {
    await room.say("lead", "old history");
    await inbox.start();
    expect(inbox.connections).toMatchObject([{ encrypted: room.isEncrypted ?? false, position: expect.any(String) }]);

    const root = await chat.post(draft("item/1"));
    await room.imitate("stranger", "lead");
    const top = await room.say("stranger", "a < b && c");
    await inbox.hears(top);
    const inner = await room.say("lead", "approve", { thread: root.id, mentionBot: true });
    await inbox.hears(inner);

    const said = (id, role) => ({ kind: "said", key: id, messageId: id, sender: room.userId(role), replyTo: null });
    expect(inbox.heard).toMatchObject([
      { ...said(top, "stranger"), text: "a < b && c", addressed: false, thread: null },
      { ...said(inner, "lead"), text: "approve", addressed: true, thread: root.id },
    ]);
    expect(Math.abs(Date.parse(inbox.heard[0].at) - Date.now())).toBeLessThan(60_000);
    await inbox.stop();
    expect(inbox.failure).toBeNull();
  });

  test("an edit is heard as an edit, in its message's thread", async ({ room, chat, inbox }) => {
    await inbox.start();
    const root = await chat.post(draft("item/1"));
    const id = await room.say("lead", "hello", { thread: root.id });
    await inbox.hears(id);
    await room.edit("lead", id, "approve");

    const edit = await inbox.waitFor((one) => one.kind === "edited");
    expect(edit).toMatchObject({ messageId: id, text: "approve", thread: root.id, sender: room.userId("lead") });
    expect(edit.key).not.toBe(id);
  });

  test("a one-tap approval is heard with who gave it and what it is for", async ({ room, chat, inbox }) => {
    await inbox.start();
    const root = await chat.post(draft("item/1"));
    const ask = await chat.post(draft("ask/1", { thread: root.id, approvableRev: 3 }));
    await room.approve("second", ask.id);

    const heard = await inbox.waitFor(() => true);
    expect(heard.sender).toBe(room.userId("second"));
    if (heard.kind === "thumbs_up") expect(heard.target).toBe(ask.id);
    else expect(heard).toMatchObject({ kind: "said", text: "approve rev-3", thread: root.id });
  });

  test("catches up after downtime, and takes changed words for an edit", async ({ room, chat, inbox }) => {
    await inbox.start();
    const root = await chat.post(draft("item/1"));
    inbox.threads = [root.id];
    await inbox.stop();

    const changed = await room.say("lead", "approve", { thread: root.id });
    await room.edit("lead", changed, "not yet");
    const ids = [];
    for (let n = 0; n < 12; n++) ids.push(await room.say("lead", `line ${n}`, { thread: root.id }));
    const top = await room.say("second", "status");
    await inbox.start();
    await Promise.all([inbox.hears(top), inbox.hears(ids.at(-1))]);

    expect(inbox.heard.map(({ key }) => key).filter((key) => ids.includes(key))).toEqual(ids);
    expect(inbox.heard.filter((one) => one.messageId === changed)).toMatchObject([{ kind: "edited", text: "not yet" }]);
  });

  test("counts a room as read only once what was written before is stored", async ({ room, inbox }) => {
    await inbox.start();
    await until(() => inbox.reads.length > 0);
    await inbox.stop();
    // This start asks just what the next will, and a server may answer that from its cache.
    await room.say("bot", "My own words are never stored.");
    const { position } = inbox;
    await inbox.start();
    await inbox.stop();

    const id = await room.say("lead", "approve");
    const writtenAt = performance.now();
    inbox.position = position;
    await inbox.start();
    expect((await until(() => inbox.reads.find(({ from }) => from > writtenAt))).keys).toEqual([id]);
  });

  test("what is delivered again has the same key", async ({ room, inbox }) => {
    await inbox.start();
    const id = await room.say("lead", "status");
    await inbox.hears(id);
    const before = inbox.deliveries.length;
    await room.redeliver();
    await until(() => inbox.deliveries.length > before);
    expect(inbox.heard.map(({ key }) => key)).toEqual([id]);
  });

  test("finds its own posts by id, in a thread and at the top", async ({ room, chat }) => {
    const since = new Date();
    const root = await chat.post(draft("item/1"));
    const first = await chat.post(draft("ask/1", { thread: root.id }));
    const between = await room.say("lead", "approve", { thread: root.id });
    const second = await chat.post(draft("ask/2", { thread: root.id }));
    const other = await chat.post(draft("vm/1"));

    expect(first).toMatchObject({ identity: "ask/1", thread: root.id });
    expect(await chat.findPost(first.id, root.id)).toEqual(first);
    expect(await chat.findPost(between, root.id)).toBeNull();
    const ids = (posts) => posts.map(({ id }) => id);
    expect(ids(await chat.findInThread(root.id))).toEqual(ids([root, first, second]));
    expect(ids(await chat.findInThread(root.id, between))).toEqual(ids([root, first]));
    expect(await chat.findAtTop(since)).toEqual([root, other]);
  });

  test("edits, even back to earlier text, reacts once, and removes", async ({ room, chat }) => {
    const post = await chat.post(draft("item/1"));
    expect(await chat.isEdited(post.id, null)).toBe(false);
    for (const markdown of ["Planning", "Waiting", "Planning"]) {
      await chat.edit(post.id, draft("item/1", { markdown }));
      expect(await room.botPosts()).toMatchObject([{ id: post.id, text: markdown }]);
    }
    expect(await chat.findAtTop(new Date(post.at))).toEqual([post]);
    expect(await chat.isEdited(post.id, null)).toBe(true);

    const id = await room.say("lead", "status");
    for (const as of ["accepted", "accepted", "noted"]) await chat.react(id, as);
    expect(await room.reactionsTo(id)).toHaveLength(2);

    await chat.remove(post.id);
    await chat.remove(post.id);
    expect(await room.botPosts()).toEqual([]);
    expect(await chat.findPost(post.id, null)).toBeNull();
    await expect(chat.edit(post.id, draft("item/1"))).rejects.toMatchObject({ code: "chat_gone" });
  });

  test("a long post is cut, and keeps its link and its last words", async ({ room, chat }) => {
    const markdown = `${'A "long" line & 計画 <b>.\n\n'.repeat(5_000)}Reply approve to go on.`;
    const long = draft("ask/1", { markdown, mention: room.userId("lead") });
    await chat.edit((await chat.post(long)).id, long);

    const [{ raw }] = await room.botPosts();
    for (const part of [long.moreUrl, "Reply approve to go on.", room.userId("lead")]) expect(raw).toContain(part);
  });

  test("tells a rate limit from a lost response, and tries neither again", async ({ room, chat }) => {
    const since = new Date();
    room.limitNextPost(2000);
    await expect(chat.post(draft("vm/1"))).rejects.toMatchObject({ code: "chat_unavailable", retryAfterMs: 2000 });
    expect(await chat.findAtTop(since)).toEqual([]);

    room.loseNextPostResponse();
    await expect(chat.post(draft("vm/1"))).rejects.toMatchObject({ code: "chat_uncertain" });
    expect(await chat.findAtTop(since)).toMatchObject([{ identity: "vm/1" }]);
    expect(room.postTimes).toHaveLength(2);
  });

  test("in an outage a lookup is unknown, not absent", async ({ room, chat }) => {
    const post = await chat.post(draft("item/1"));
    await room.down();
    const outage = { code: "chat_unavailable" };
    await expect(chat.findPost(post.id, null)).rejects.toMatchObject(outage);
    await expect(chat.findInThread(post.id)).rejects.toMatchObject(outage);
    await expect(chat.findAtTop(new Date())).rejects.toMatchObject(outage);
    await room.up();
    expect(await chat.findPost(post.id, null)).toEqual(post);
  });
}
