import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const TMPFS = 0x01021994;
const MAX_BYTES = 128 * 2 ** 20;

/** The way to fill the file system at `path`. It refuses any but a small tmpfs. */
export function smallDiskAt(path) {
  const ballast = join(path, "ballast");
  return {
    /** Called again, it takes whatever has been freed since. */
    fill() {
      const { type, blocks, bavail, bsize } = statfsSync(path);
      if (type !== TMPFS || blocks * bsize > MAX_BYTES) throw new Error(`${path} is not a small tmpfs.`);
      try {
        writeFileSync(ballast, Buffer.alloc((bavail + 1) * bsize), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(ballast),
  };
}
