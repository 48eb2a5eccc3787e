import { crash } from "./measures/crash.mjs";
import { gate } from "./measures/gate.mjs";
import { gateway } from "./measures/gateway.mjs";
import { install } from "./measures/install.mjs";
import { large } from "./measures/large.mjs";
import { latency } from "./measures/latency.mjs";
import { memory } from "./measures/memory.mjs";
import { parsers } from "./measures/parsers.mjs";
import { quiet } from "./measures/quiet.mjs";
import { repositories } from "./measures/repositories.mjs";
import { search } from "./measures/search.mjs";
import { steering } from "./measures/steering.mjs";
import { waiting } from "./measures/waiting.mjs";
import { openLab } from "./support/lab.mjs";
import { report } from "./support/report.mjs";
import { withCleanUp } from "./support/clean-up.mjs";

// `repositories` comes last, since it leaves a thousand of them in the shared Gitea.
const MEASURES = {
  latency,
  gate,
  waiting,
  crash,
  memory,
  quiet,
  gateway,
  install,
  steering,
  search,
  large,
  parsers,
  repositories,
};

/** A missed target is a result. Only a measure that could not be taken, or whose work came out wrong, fails the command. */
export async function main(names, paths) {
  const unknown = names.find((name) => !Object.hasOwn(MEASURES, name));
  if (unknown) {
    console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(MEASURES).join(", ")}.`);
    process.exit(2);
  }
  const began = Date.now();
  await withCleanUp(async (defer) => {
    const lab = await openLab(paths, defer);
    const results = [];
    for (const name of names.length > 0 ? names : Object.keys(MEASURES)) {
      console.error(`${Math.round((Date.now() - began) / 1_000)} s: measuring ${name}`);
      try {
        results.push(await withCleanUp((own) => MEASURES[name]({ ...lab, defer: own })));
        for (const { what, figure } of results.at(-1).rows) console.error(`  ${what}: ${figure}`);
      } catch (error) {
        console.error(error);
        results.push({ rows: [], notes: [`**The benchmark \`${name}\` failed:** ${error.message.split("\n")[0]}`] });
        process.exitCode = 1;
      }
    }
    console.log(report(results, `${lab.machine} The run took ${Math.round((Date.now() - began) / 1_000)} s.`));
  });
}
