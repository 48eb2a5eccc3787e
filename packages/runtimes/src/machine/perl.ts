import { explain, Fault } from "@forgehand/shared/fault";
import { isContactLost, type Machine } from "./machine.ts";

/** What the scripts in `assets` load. Debian's perl-base has them all, but Fedora packages each apart. */
const MODULES = ["Config", "Cwd", "Errno", "Fcntl", "File::Path", "IPC::Open2", "POSIX", "Socket"];
const DEADLINE_MS = 20_000;

/** Throws `vm_unfit`. Without this, a missing Perl shows as a sandbox or a run that does not start. */
export async function requirePerl(machine: Machine, vm: string): Promise<void> {
  const args = [...MODULES.map((name) => `-M${name}`), "-e", "1"];
  try {
    await machine.run({ name: "perl", script: 'perl "$@"', args, maxOutputBytes: 4_096, deadlineMs: DEADLINE_MS });
  } catch (error) {
    if (isContactLost(error)) throw error;
    throw new Fault("vm_unfit", `Every run needs Perl, which does not work on the VM "${vm}": ${explain(error)}`, {
      remedy: "Install it there, with `apt install perl-base`, `dnf install perl` or `apk add perl`.",
      cause: error,
    });
  }
}
