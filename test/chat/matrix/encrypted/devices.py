"""People's devices in one encrypted room, on matrix-nio and libolm, which share no code with the bot's library.

Reads one JSON request a line, and answers each with {"result": ...} or {"error": ...}. It syncs only when asked to act.
"""
import asyncio
import json
import sys
import traceback

from nio import AsyncClient, AsyncClientConfig, ErrorResponse, MegolmEvent
from nio.exceptions import EncryptionError
from nio.store import SqliteMemoryStore

URL, ROOM = sys.argv[1:]
CONFIG = AsyncClientConfig(store=SqliteMemoryStore, encryption_enabled=True, max_timeouts=2, max_limit_exceeded=2)
clients = {}


def checked(response):
    if isinstance(response, ErrorResponse):
        raise RuntimeError(str(response))
    return response


async def catch_up(client):
    checked(await client.sync(timeout=0, sync_filter={"room": {"timeline": {"limit": 1}}}))
    if client.should_upload_keys:
        checked(await client.keys_upload())


async def learn_devices(client):
    await catch_up(client)
    checked(await client.joined_members(ROOM))
    client.olm.users_for_key_query.update(client.rooms[ROOM].users)
    checked(await client.keys_query())


async def add(name, user, device, token):
    client = clients[name] = AsyncClient(URL, user, device, config=CONFIG)
    client.restore_login(user, device, token)
    checked(await client.keys_upload())


async def send(name, kind, content):
    client = clients[name]
    await learn_devices(client)
    return checked(await client.room_send(ROOM, kind, content, ignore_unverified_devices=True)).event_id


async def withhold(name):
    """Begins a new session, and gives the to-device messages that would have shared its key."""
    client = clients[name]
    await learn_devices(client)
    missing = client.get_missing_sessions(ROOM)
    if missing:
        checked(await client.keys_claim(missing))
    client.olm.create_outbound_group_session(ROOM)
    batches = client.olm.share_group_session_parallel(ROOM, list(client.rooms[ROOM].users), True)
    bodies = [body for _, body in batches]
    client.olm.outbound_group_sessions[ROOM].shared = True
    return bodies


async def discard(name):
    clients[name].invalidate_outbound_session(ROOM)


async def decrypt(name, events):
    """Each event's type and content, or why it cannot be read. A message index that is used twice is refused."""
    client = clients[name]
    await learn_devices(client)

    def read(event):
        try:
            source = client.olm.decrypt_megolm_event(MegolmEvent.from_dict(event), ROOM).source
            return {"type": source["type"], "content": source["content"]}
        except EncryptionError as error:
            return {"failure": str(error)}

    return [read(event) for event in events]


async def main():
    actions = {action.__name__: action for action in (add, send, withhold, discard, decrypt)}
    while line := await asyncio.to_thread(sys.stdin.readline):
        action, *arguments = json.loads(line)
        try:
            answer = {"result": await actions[action](*arguments)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), flush=True)
    for client in clients.values():
        await client.close()


asyncio.run(main())
