import { cut } from "@forgehand/shared/text";

const REMIND_EVERY_MS = 30_000;
const MAX_LINE = 200;
const STEP = /^\[forgehand\] ((?:install|setup|check): .*)/;

export type Narrator = ReturnType<typeof createNarrator>;

/** Says each step as it begins and each host as it is refused, and of a long step what it last wrote. */
export function createNarrator(say: (line: string) => void, now = Date.now) {
  const hosts = new Set<string>();
  let step = { name: "", since: 0, lastLine: "" };
  let saidAt = 0;
  function begin(name: string): void {
    saidAt = now();
    step = { name: cut(name, MAX_LINE), since: saidAt, lastLine: "" };
    say(step.name);
  }

  return {
    begin,
    read(log: string): void {
      for (const line of log.split("\n")) {
        const [, name] = STEP.exec(line) ?? [];
        if (name) begin(name);
        else if (line.trim()) step.lastLine = cut(line.trim(), MAX_LINE);
      }
    },
    refused(all: string[]): void {
      for (const host of all.filter((each) => !hosts.has(each))) {
        hosts.add(host);
        say(`the run was kept from ${host}`);
      }
    },
    tick(): void {
      if (now() - saidAt < REMIND_EVERY_MS) return;
      saidAt = now();
      const output = step.lastLine ? `last output: ${step.lastLine}` : "no output";
      say(`still at ${step.name} (${Math.round((saidAt - step.since) / 1_000)} s, ${output})`);
    },
    step: () => step.name,
  };
}
