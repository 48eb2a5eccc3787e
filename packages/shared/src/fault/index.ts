import type { FaultCode } from "./codes.ts";

export type { FaultCode };

type FaultDetails = {
  /** What a person can do about it, as a sentence. */
  remedy?: string;
  /** True when the same call may succeed later with nobody doing anything. */
  transient?: boolean;
  /** The wait that the other side asked for. */
  retryAfterMs?: number;
  cause?: unknown;
};

/** An error that Forgehand expects and can explain. Tell faults apart by `code`, never by their text. */
export class Fault extends Error {
  readonly code: FaultCode;
  readonly remedy: string | null;
  readonly transient: boolean;
  readonly retryAfterMs: number | null;

  constructor(code: FaultCode, message: string, details: FaultDetails = {}) {
    super(message, { cause: details.cause });
    this.name = "Fault";
    this.code = code;
    this.remedy = details.remedy ?? null;
    this.transient = details.transient ?? false;
    this.retryAfterMs = details.retryAfterMs ?? null;
  }
}

export function isFault(error: unknown, ...codes: FaultCode[]): error is Fault {
  return error instanceof Fault && (codes.length === 0 || codes.includes(error.code));
}

/** Any thrown value as text for a person, with its remedy where it has one. */
export function explain(error: unknown): string {
  if (isFault(error)) return error.remedy ? `${error.message} ${error.remedy}` : error.message;
  if (error instanceof AggregateError && !error.message) return explain(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The code of an error that the host's proxy is to blame for. */
export const PROXY_FAILED = "ERR_PROXY_FAILED";

const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
/** Failures of the connection itself, before a request can have left. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const MAX_CAUSES = 5;

/** Why a request got no answer. Libraries keep the useful words, such as ENOTFOUND, in the innermost cause. */
export function networkFailure(error: unknown) {
  let root = error;
  for (let depth = 0; depth < MAX_CAUSES && root instanceof Error && root.cause; depth++) root = root.cause;
  const code = root instanceof Error && "code" in root ? String(root.code) : "";
  const isProxyFailure = code === PROXY_FAILED;
  return {
    root,
    code,
    isUntrusted: UNTRUSTED.test(code),
    isProxyFailure,
    wasNeverSent: isProxyFailure || NEVER_SENT.test(code),
  };
}
