// What a gateway is put together from.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Grant, ModelApi } from "@forgehand/shared/domain";

export type Grants = {
  /** Null if the token is unknown, or its run has ended. */
  find(token: string): Promise<Grant | null>;
  /** Those of the runs that have not ended. */
  live(runIds: string[]): Promise<string[]>;
};

/** The run at the other end of a connection. When it ends, the gateway also closes that connection. */
export type Caller = { grant: Grant; ended: AbortSignal };

/** A request that has passed the gateway's checks. `chars` is its body's length as JSON, and `url` the provider's. */
export type ModelCall = {
  grant: Grant;
  api: ModelApi;
  model: string;
  body: Record<string, unknown>;
  chars: number;
  url: URL;
};

/** Follows one call. The answer is read to its end even if the client hangs up, so that hanging up saves nothing. */
export type Reading = {
  /** To be sent in place of the call's. */
  body?: Record<string, unknown>;
  answered(status: number, contentType: string): void;
  /** The client gets the chunk only once this has resolved. */
  read(chunk: Buffer): Promise<void>;
  /** Called once. `unsent` means that the provider cannot have seen the request. */
  end(how: "complete" | "cut" | "unsent"): Promise<void>;
};

/** Throws a `Refusal` if the call may not be made. */
export type Meter = (call: ModelCall) => Promise<Reading>;

/** Serves what a run sends to its HTTP proxy. A `Refusal` that either throws is sent as the answer. */
export type RunProxy = {
  request(caller: Caller, request: IncomingMessage, response: ServerResponse): Promise<void> | void;
  tunnel(caller: Caller, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> | void;
};
