import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { certificatesWith } from "@forgehand/system/tls";

const bundles = new Map<string, string>();

/** A file for git with the certificates that API requests trust. */
export function caBundle(caFile: string): string {
  // By content, since a renewed certificate keeps its path.
  const certificates = certificatesWith(caFile).join("\n");
  const known = bundles.get(certificates);
  // Old temporary files may be cleared away under a long-running process.
  if (known && existsSync(known)) return known;

  const folder = mkdtempSync(join(tmpdir(), "forgehand-ca-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const bundle = join(folder, "bundle.pem");
  try {
    writeFileSync(bundle, certificates);
  } catch (error) {
    remove();
    throw error;
  }
  process.once("exit", remove);
  bundles.set(certificates, bundle);
  return bundle;
}
