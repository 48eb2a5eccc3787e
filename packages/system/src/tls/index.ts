import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { rootCertificates } from "node:tls";

/** What Node trusts by itself, and a private CA. Node and git can only have their CAs replaced, not added to. */
export function certificatesWith(caFile: string): string[] {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const files = extra && existsSync(extra) ? [caFile, extra] : [caFile];
  return [...rootCertificates, ...files.map((file) => readFileSync(file, "utf8"))];
}

/** A connection's TLS options for the `caFile` setting. */
export const trusting = (caFile: string | null) => (caFile ? { ca: certificatesWith(caFile) } : {});

export function tlsOptions(host: string, caFile: string | null) {
  return { host, servername: isIP(host) ? undefined : host, ...trusting(caFile) };
}
