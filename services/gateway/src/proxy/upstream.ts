import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { withoutBrackets } from "@forgehand/shared/addresses";
import type { Endpoint } from "@forgehand/shared/domain";

/** Node's own 250 ms gives up on a distant server's IPv4 address before it can answer. */
const NEXT_ADDRESS_AFTER_MS = 3_000;

/** A failure whose message the run may read. Others may name the host's proxy. */
export class Unreachable extends Error {}

/** Connects to one of these addresses, and never asks a resolver. */
export function connectTo({ host, port }: Endpoint, addresses: string[]): Socket {
  if (addresses.length === 0) throw new Unreachable("its name does not resolve");
  const found = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => setImmediate(answer, null, found);
  return connect({
    host: withoutBrackets(host),
    port,
    lookup,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
    allowHalfOpen: true,
    noDelay: true,
  });
}
