import type { Diff, Work } from "@forgehand/shared/domain";
import { openCache, readDiff } from "@forgehand/git";
import type { Job } from "../job/job.ts";

const CONTROL_PICTURES = 0x2400;

/** Cleaning drops what a terminal would not print, and in a diff that would hide code. So an escape becomes ␛ first. */
const withPictures = (text: string) =>
  text.replace(/[^\t\n -\uffff]/g, (control) => String.fromCharCode(CONTROL_PICTURES + control.charCodeAt(0)));

/** The diff that the board shows. Null if it cannot be made, which must not keep the run from ending. */
export async function diffToShow(job: Job, work: Work): Promise<Diff | null> {
  const shown = (text: string) => job.clean(withPictures(text));
  try {
    const diff = await readDiff(await openCache(job.config.dataDir, job.repository), work);
    const files = diff.files.map(({ path, renamedFrom, lines, patch }) => ({
      path: shown(path),
      renamedFrom: renamedFrom && shown(renamedFrom),
      lines,
      patch: patch && shown(patch),
    }));
    return { ...diff, files };
  } catch (err) {
    job.log.warn({ err, run: job.run.number }, "The run's diff was not kept");
    return null;
  }
}
