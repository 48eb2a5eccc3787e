import { createHash } from "node:crypto";
import type { toConfig } from "./config.ts";

/** These rightly differ between the replicas of one installation. */
const OWN_KEYS = ["dataDir", "server.host", "server.port"];

function valuesIn(node: unknown, path: string[]): unknown[] {
  if (OWN_KEYS.includes(path.join("."))) return [];
  if (typeof node !== "object" || node === null) return [[path, node]];
  const entries = Object.entries(node);
  if (entries.length === 0) return [[path, node]];
  return entries.flatMap(([key, value]) => valuesIn(value, [...path, key]));
}

/** Goes by the values as `written`, so comments, layout and the folder that holds the file make no difference. */
export function digestOf(written: unknown, config: ReturnType<typeof toConfig>, certificate?: string): string {
  const files = [
    certificate,
    ...[...config.forges.values()].map(({ app }) => app?.privateKey),
    ...[...config.projects.values()].map(({ commits }) => commits.signingKeyFile?.text),
    ...config.instructionsFiles.values(),
  ];
  return createHash("sha256")
    .update(JSON.stringify([valuesIn(written, []), files]))
    .digest("hex");
}
