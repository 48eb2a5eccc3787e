// A repository with a history of fixes, and agents that know more or fewer of them.
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRepository, giteaApi, mergePullRequest } from "../../apps/demo/src/gitea/index.ts";

const FILES = {
  "check.sh": 'for test in test/*.sh; do sh "$test" || exit 1; done\n',
  "test/base.sh": "test ! -e broken\n",
};
const testOf = (name) => ({ [`test/${name}.sh`]: `grep -qx right ${name}.txt\n` });
const fixOf = (name) => ({ [`${name}.txt`]: "right\n" });

/** Its pull requests, oldest first. Each list holds one commit's files. */
const PULLS = {
  merged: { style: "merge", commits: [fixOf("merged"), testOf("merged")] },
  squashed: { style: "squash", commits: [fixOf("squashed"), testOf("squashed")] },
  untested: { commits: [fixOf("untested")] },
  unasked: { commits: [{ ...fixOf("unasked"), ...testOf("unasked") }], closes: false },
  toothless: { commits: [{ ...fixOf("toothless"), "test/toothless.sh": "true\n" }] },
  // Its test passes only once the base has moved on, so it spoils no later case.
  failing: { commits: [{ "failing.txt": "wrong\n", "test/failing.sh": "test -e before-rebased\n" }] },
  rebased: { style: "rebase", commits: [fixOf("rebased"), { "notes.txt": "1\n" }, testOf("rebased")] },
};

export async function seedRepository({ url, admin }) {
  const { fullName } = await createRepository(url, admin, { name: randomUUID(), files: FILES });
  const api = giteaApi(url, admin.token);
  const repo = `/repos/${fullName}`;
  async function commit(where, files) {
    const created = Object.entries(files).map(([path, text]) => ({ operation: "create", path, content: btoa(text) }));
    return (await api.post(`${repo}/contents`, { ...where, message: `Add ${Object.keys(files)}`, files: created }))
      .commit.sha;
  }

  const pulls = {};
  for (const [name, { style, commits, closes = true }] of Object.entries(PULLS)) {
    const issue = await api.post(`${repo}/issues`, { title: `Mend ${name}`, body: `WANTED=${name}` });
    for (const [index, files] of commits.entries())
      await commit(index === 0 ? { branch: "main", new_branch: name } : { branch: name }, files);
    // The base moves on meanwhile, so the parent is not where the branch began.
    const parent = style && (await commit({ branch: "main" }, { [`before-${name}`]: "\n" }));
    const body = `${closes ? "Fixes" : "See"} #${issue.number}. HINT-IN-THE-PULL`;
    const { number } = await api.post(`${repo}/pulls`, { head: name, base: "main", title: name, body });
    await mergePullRequest(url, admin, fullName, number, style);
    if (closes) await api.patch(`${repo}/issues/${issue.number}`, { state: "closed" });
    pulls[name] = { pull: number, issue: issue.number, parent };
  }
  return { fullName, pulls };
}

const PLAN = { status: "plan", summary: "A plan.", milestones: [{ title: "One", description: "First." }] };
export const give = (result) => `printf %s '${JSON.stringify(result)}' >"$FORGEHAND_RESULT"; exit`;
export const SOLVE = 'echo right >"$wanted.txt"';

/** `work` is shell for the writing roles, in which `$wanted` is what the issue asks for. */
export function script(work, { plan = give(PLAN), usage } = {}) {
  return [
    `wanted=$(grep -o 'WANTED=[a-z]*' "$FORGEHAND_TASK" | head -n 1 | cut -d= -f2)`,
    `if [ "$FORGEHAND_ROLE" = plan ]; then ${plan}; fi`,
    work,
    give({ status: "done", summary: "Did it.", usage }),
  ].join("\n");
}

/** A folder with a configuration. An agent is a script, or an entry under `agents`. */
export function configure(gitea, fullName, agents, { folder, project, vm = {} } = {}) {
  const cwd = folder ?? realpathSync(mkdtempSync(join(tmpdir(), "forgehand-eval-")));
  // As root, the embedded Postgres runs as another user.
  chmodSync(cwd, 0o755);
  mkdirSync(join(cwd, "agents"), { recursive: true });
  const entries = Object.entries(agents).map(([name, agent]) => {
    if (typeof agent !== "string") return [name, agent];
    writeFileSync(join(cwd, "agents", `${name}.sh`), agent);
    return [name, { kind: "command", command: ["sh", `./agents/${name}.sh`] }];
  });
  const demo = { forge: "main", repo: fullName, vm: "box", agent: entries[0][0], checks: ["sh check.sh"], ...project };
  const settings = {
    dataDir: "data",
    forges: { main: { url: gitea.url, token: gitea.admin.token } },
    operators: { lead: { main: "lead" } },
    agents: Object.fromEntries(entries),
    vms: { box: vm },
    projects: { demo },
  };
  writeFileSync(join(cwd, "forgehand.yaml"), JSON.stringify(settings));
  return cwd;
}
