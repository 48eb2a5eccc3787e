import { expect } from "vitest";
import { CA_VARIABLES } from "../../services/executor/src/network/certificates.ts";
import { SOURCE_VARIABLES } from "../../services/executor/src/network/managers.ts";
import { DONE, give, PLAN, test } from "./bench.ts";

/** A run has these only where the machine has a mirror, a private CA or rustup. */
const PASSED_ON = [SOURCE_VARIABLES, ...CA_VARIABLES, "RUSTUP_HOME"].join("|");

test("a planning run gets its prompt, task and variables, and nothing else of the environment", async ({ bench }) => {
  await bench.db.attachment.create({ data: { itemId: bench.item.id, remoteId: "7", content: Buffer.from("pixels") } });
  const script = `
    cat; cat "$FORGEHAND_TASK"; echo
    echo "names: $(env | cut -d= -f1 | grep -vxE 'PWD|SHLVL|_' | grep -vxiE '${PASSED_ON}' | LC_ALL=C sort | xargs)"
    echo "slot $FORGEHAND_SLOT at $(git rev-parse HEAD) = $FORGEHAND_BASE_SHA, remotes [$(git remote)]"
    cat "$(dirname "$FORGEHAND_TASK")/attachments/1-.._.._it_s_.png"
    echo scribble >README.md
    ${give({ ...PLAN, confidence: null, usage: { tokens: 12, usd: 0.5 } })}`;
  await bench.start({
    script,
    agent: { env: { MINE: "a" } },
    project: { env: { OURS: "b" }, instructions: "Be brief." },
  });
  const attachments = [{ id: "7", name: "../../it's $.png" }];
  const brief = { number: 1, title: "$(exit 1) {{base}}", body: "Body", attachments, linked: [], unread: [] };

  const end = await bench.run("plan", { task: { brief } });

  expect(end).toMatchObject({ outcome: { kind: "result", result: PLAN }, work: null, usage: { tokens: 12, usd: 0.5 } });
  expect(end.log).toContain(
    "names: FORGEHAND_BASE_SHA FORGEHAND_MESSAGES FORGEHAND_RESULT FORGEHAND_ROLE FORGEHAND_RUN_ID FORGEHAND_SLOT FORGEHAND_STATE FORGEHAND_TASK GOMODCACHE HOME MINE OURS PATH XDG_CACHE_HOME npm_config_cache npm_config_fetch_retry_factor npm_config_fetch_retry_mintimeout\n",
  );
  expect(end.log).toMatch(/slot 1 at (\w{40}) = \1, remotes \[\]\npixels/);
  for (const text of ["$(exit 1) {{base}}\n\nBody", "Indent with two spaces.", "Be brief.", '"project": "demo"']) {
    expect(end.log).toContain(text);
  }
  expect(await bench.events()).toEqual(["run/1/started", "run/1/ended"]);
});

test("a failure has the exit code and the cleaned last lines, and keeps the work", async ({ bench }) => {
  const script = `
    [ "$FORGEHAND_ROLE" = implement ] || exit 9
    echo half >half.txt; ${give(DONE)}
    echo first >/dev/stderr; printf 'key %s\\n\\033[31mIt broke\\0\\033[0m\\n\\n' "$API_KEY"; exit 3`;
  await bench.start({ script, agent: { env: { API_KEY: "very-secret-key" } }, project: { setup: ["echo ready"] } });

  const [loud, silent] = await Promise.all([bench.run("implement"), bench.run("plan")]);

  const excerpt = "first\nkey [redacted]\nIt broke";
  expect(loud.outcome.failure).toMatchObject({ exitCode: 3, headline: "It broke", excerpt });
  expect(bench.git("show", `${loud.work.head}:half.txt`)).toBe("half");
  expect(silent.outcome.failure).toMatchObject({ exitCode: 9, headline: "no output", excerpt: "" });
});

test("a result that is a link, a pipe or too large is unreadable", async ({ bench }) => {
  const script = `
    case $FORGEHAND_ROLE in
      plan) ${give(PLAN)}; mv "$FORGEHAND_RESULT" "$HOME/r"; ln -s "$HOME/r" "$FORGEHAND_RESULT" ;;
      architecture) mkfifo "$FORGEHAND_RESULT" ;;
      relevance) head -c 2000000 /dev/zero >"$FORGEHAND_RESULT" ;;
    esac`;
  await bench.start({ script });

  const runs = [await bench.admit("plan"), await bench.admit("architecture"), await bench.admit("relevance")];

  expect((await Promise.all(runs.map((run) => run.ended()))).map((end) => end.outcome.reason)).toEqual([
    expect.stringContaining("no plain file"),
    expect.stringContaining("no plain file"),
    expect.stringContaining("too large"),
  ]);
});

test("a missing branch or program fails the run with its cause", async ({ bench }) => {
  await bench.start({ agent: { command: ["no-such-agent"] } });

  const noBranch = await bench.run("plan", { base: "trunk" });
  const noProgram = await bench.run("implement");
  const noBase = await bench.run("repair", { from: { base: "1".repeat(40), head: "2".repeat(40), changed: true } });

  expect(noBranch.outcome.failure.headline).toContain('The base branch "trunk" does not exist');
  expect(noProgram).toMatchObject({ work: null, usage: null });
  expect(noProgram.outcome.failure.headline).toMatch(/not found.*no-such-agent/);
  expect(noBase.outcome.failure.headline).toContain("is no longer on main");
});

test("a failed setup starts no agent, and teardown still runs", async ({ bench }) => {
  const project = { setup: ["touch made", "echo no network; exit 4"], teardown: ["false", "echo swept"] };
  await bench.start({ script: "echo agent ran", project });

  const end = await bench.run("implement");

  expect(end).toMatchObject({ work: null, usage: null, outcome: { failure: { exitCode: 4 } } });
  expect(end.outcome.failure.headline).toBe("Setup failed with exit code 4: echo no network; exit 4");
  expect(end.outcome.failure.excerpt).toMatch(/no network$/);
  expect(end.log).toContain("\nswept\n");
  expect(end.log).not.toContain("agent ran");
});

test("work that breaks setup fails its checks, and its reviewer and its repair start and are told", async ({
  bench,
}) => {
  const setup = ["touch made; [ ! -e broken ] || { echo stale lock >&2; exit 4; }", "echo second command"];
  const script = `
    case $FORGEHAND_ROLE in
      implement) touch broken; ${give(DONE)} ;;
      review) tail -n 12; ${give({ status: "verdict", verdict: "BLOCK", findings: [] })} ;;
      repair) tail -n 12; mv broken mended; ${give(DONE)} ;;
    esac`;
  await bench.start({ script, project: { setup, checks: ["true"] } });
  const from = (await bench.run("implement")).work;

  const [checked, review, repair] = await Promise.all(
    ["checks", "review", "repair"].map((role) => bench.run(role, { from })),
  );

  expect(checked.outcome.checks).toEqual([
    { command: setup[0], exitCode: 4, excerpt: expect.stringMatching(/\nstale lock$/) },
  ]);
  for (const { outcome, log } of [review, repair]) {
    expect(outcome.kind).toBe("result");
    expect(log).toMatch(/setup failed.*\n {4}exit code 4\n {4}stale lock\n/s);
    expect(log).not.toContain("second command");
  }
  expect(bench.git("diff", "--name-only", from.base, repair.work.head)).toBe("mended");
});

test("every check runs in a clean checkout of the work, without the agent's variables", async ({ bench }) => {
  const script = `mkdir ignored; touch ignored/cache; echo hi >hi.txt; ${give(DONE)}`;
  const checks = ["cat hi.txt; echo $OURS $MINE", "ls ignored 2>/dev/null || exit 5", "seq 100000; sleep 600 &"];
  await bench.start({ script, agent: { env: { MINE: "mine" } }, project: { checks, env: { OURS: "ours" } } });
  const { work } = await bench.run("implement");

  const end = await bench.run("checks", { from: work });

  expect(end).toMatchObject({ work: null, usage: null });
  expect(end.outcome.checks).toEqual([
    { command: checks[0], exitCode: 0, excerpt: "hi\nours" },
    { command: checks[1], exitCode: 5, excerpt: "" },
    { command: checks[2], exitCode: 0, excerpt: expect.stringMatching(/^99961\n[\d\n]+\n100000$/) },
  ]);
});

test("a huge log keeps its start and its end, with the cut marked", async ({ bench }) => {
  await bench.start({ script: `echo start; yes ${"x".repeat(999)} | head -n 20000; echo end; ${give(PLAN)}` });

  const { log, outcome } = await bench.run("plan");

  expect(outcome.kind).toBe("result");
  expect(log.length).toBeLessThan(6_000_000);
  expect(log.replace(/^x{999}\n/gm, "")).toMatch(/^start\n\[… \d+ bytes of the log are cut here …\]\nend\n$/);
});
