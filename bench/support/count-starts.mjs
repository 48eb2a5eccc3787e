// A preload that adds a byte to the file BENCH_STARTS for each process that its program starts.
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";

subscribe("child_process", () => appendFileSync(process.env.BENCH_STARTS, "."));
