import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "@forgehand/shared/fault";
import { ensureDataDir } from "./data-dir.ts";
import { errorCode } from "./read-text.ts";
import type { Config } from "./config.ts";

export const serverTokenFile = (dataDir: string) => join(dataDir, "server-token");

/** The configured token, or else the one in the data folder, which the first caller generates. */
export function serverToken(config: Pick<Config, "dataDir" | "server">): string {
  if (config.server.token !== null) return config.server.token;
  ensureDataDir(config);
  const file = serverTokenFile(config.dataDir);
  if (!existsSync(file)) generate(file);
  const token = storedServerToken(config.dataDir);
  if (token !== null) return token;
  throw new Fault("bad_config", `${file} is empty, or may not be read by this user.`, {
    remedy: "Run as its owner, delete it to get a new token, or set server.token.",
  });
}

export function storedServerToken(dataDir: string): string | null {
  try {
    return readFileSync(serverTokenFile(dataDir), "utf8").trim() || null;
  } catch {
    return null;
  }
}

// A link appears whole and never replaces a file, so processes that start together all read the winner's token.
function generate(file: string): void {
  const draft = `${file}.${randomUUID()}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (cause) {
    if (errorCode(cause) === "EEXIST") return;
    throw new Fault("bad_config", `${file} cannot be written (${errorCode(cause)}).`, {
      remedy: "Set server.token, or set dataDir to a folder that this user may write.",
      cause,
    });
  } finally {
    rmSync(draft, { force: true });
  }
}
