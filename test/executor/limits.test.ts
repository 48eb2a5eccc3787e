/** @module-tag long */
import { expect } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { DONE, give, test } from "./bench.ts";

const limits = { memory: "100MiB", processes: 40 };
const MEMORY = "The run was ended at its memory limit of 100MiB (vms.local.limits.memory).";
const PROCESSES = "The run was ended at its limit of 40 processes (vms.local.limits.processes).";

/** Perl that holds that many MiB. */
const hold = (mib) => `vec($held, ${mib} * 2**20, 8) = 1;`;
/** None of them is over the limit alone, and each leaves its parent and its session. */
const EATERS = `for n in 1 2 3 4; do (setsid perl -e '${hold(40)} sleep 600' &); done; sleep 600`;
const FORKS = "for n in $(seq 60); do (setsid sleep 600 &); done; sleep 600";

function endsAtEachLimit(sandbox, cases) {
  test.for(cases)("%s ends the run, which keeps its work", async ([, script, headline], { bench }) => {
    await bench.start({ script: `echo half >half.txt; ${script}`, vm: { sandbox, limits } });

    const { outcome, work } = await bench.run("implement");

    expect(outcome).toMatchObject({ kind: "failed", failure: { headline } });
    expect(bench.git("show", `${work.head}:half.txt`)).toBe("half");
  });
}

const EVERYWHERE = [
  ["memory that is spread over daemons", EATERS, MEMORY],
  ["a crowd of daemons", FORKS, PROCESSES],
];

endsAtEachLimit(false, EVERYWHERE);

test("a check that passes a limit has failed, and says so", async ({ bench }) => {
  const checks = ["true", `echo hungry; ${EATERS}`, "true"];
  await bench.start({ project: { checks }, vm: { sandbox: false, limits } });

  const { outcome } = await bench.run("checks");

  expect(outcome.checks).toMatchObject([{ exitCode: 0 }, { exitCode: 137, excerpt: `hungry\n${MEMORY}` }]);
});

suiteNeeding("bwrap")("in the sandbox", () => {
  const FILES = "for folder in /tmp /dev/shm; do head -c 60M /dev/zero >$folder/big; done; sleep 600";
  const [mmap, memfdCreate] = process.arch === "x64" ? [9, 319] : [222, 279];
  const UNNAMED = `perl -e 'open F, ">&=", syscall ${memfdCreate}, $name = "x", 0; print F "x" x 2**20 for 1 .. 120; sleep 600'`;
  endsAtEachLimit(true, [
    ...EVERYWHERE,
    ["filling /tmp and /dev/shm", FILES, MEMORY],
    ["filling a file that has no name", UNNAMED, MEMORY],
  ]);

  test("memory that is shared counts once, and memory that is only reserved not at all", async ({ bench }) => {
    // Long enough for several looks of the watcher.
    const sharers = `perl -e '${hold(50)} fork; fork; fork; select undef, undef, undef, 0.6; 1 while wait > 0'`;
    const reserver = `${process.execPath} -e 'new WebAssembly.Memory({ initial: 1, maximum: 65536 })'`;
    const map = `open F, "<", "/dev/shm/a"; syscall(${mmap}, 0, 70 << 20, 1, 0x8001, fileno F, 0) > 0 or die`;
    const mapper = `head -c 70M /dev/zero >/dev/shm/a && perl -e '${map}; select undef, undef, undef, 0.6'`;
    const script = [sharers, reserver, mapper, give(DONE)].join(" && ");
    await bench.start({ script, vm: { sandbox: true, limits } });

    expect((await bench.run("implement")).outcome).toEqual({ kind: "result", result: DONE });
  });
});
