import { DeviceLists } from "@matrix-org/matrix-sdk-crypto-wasm";
import type { KeyNews } from "../events.ts";
import { ONE_TIME_KEY } from "./key-server.ts";
import { type Device, withMachine } from "./machine.ts";

/** Stores the room keys that a sync has brought, and publishes the device's own keys where the server lacks them. */
export function receive(device: Device, news: KeyNews): Promise<void> {
  return withMachine(device, "receive", async ({ machine, send, flush, refreshDevices }) => {
    // Verification and requests for keys are for people's devices.
    const events = news.to_device.events.filter((event) => event.type === "m.room.encrypted");
    const fallbackKeys = news.device_unused_fallback_key_types;
    const counts = new Map([[ONE_TIME_KEY, news.device_one_time_keys_count.signed_curve25519]]);
    await refreshDevices([...(await device.room.members()).keys()]);
    await machine.receiveSyncChanges(
      JSON.stringify(events),
      new DeviceLists(),
      counts,
      fallbackKeys && new Set(fallbackKeys),
    );
    // This replaces an Olm session that the messages have shown to be broken.
    const claim = await machine.getMissingSessions([]);
    if (claim) await send(claim);
    await flush();
  });
}
