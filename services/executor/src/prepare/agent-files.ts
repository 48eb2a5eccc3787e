import { type AgentConfig, kindOf, type ProjectConfig } from "@forgehand/config";
import { type AgentRun, type Lacking, roleOf, writes } from "@forgehand/shared/domain";
import { readConventions } from "@forgehand/forges/conventions";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import { readFileAt } from "@forgehand/git";
import { AGENT_KINDS, agentKind } from "@forgehand/agents";
import type { Origin } from "../job/commits.ts";
import type { Job } from "../job/job.ts";
import { type BoxFiles, type Confinement, invocationFiles, stateFiles } from "@forgehand/runtimes";
import { loadState, stateKeyOf } from "../state/store.ts";
import { loadAttachments } from "./attachments.ts";
import type { Environment } from "./environment.ts";
import { renderPrompt, setupFailedNotice } from "./prompt.ts";
import { reviewDiffs } from "./review-diffs.ts";
import { taskFile } from "./task-file.ts";

export const RESULT_FILE = "result.json";
/** Any agent is given the first of these that the repository has, whichever agent it was written for. */
const GUIDANCE_FILES = ["AGENTS.md", ...AGENT_KINDS.flatMap(({ guidanceFile }) => guidanceFile ?? [])];

type AgentInputs = {
  spec: AgentRun;
  project: ProjectConfig;
  agent: AgentConfig;
  origin: Origin;
  confinement: Confinement;
  env: Environment;
  lacking: Lacking[];
};

/** The agent's command and variables, and all that it is told. */
export async function agentFiles(job: Job, inputs: AgentInputs): Promise<BoxFiles> {
  const { spec, project, agent, origin, confinement, env } = inputs;
  const { role } = spec;
  const adapter = await agentKind(agent.kind).loadAdapter();
  const givenFolder = `${confinement.inside}/given`;
  const attachmentsFolder = `${givenFolder}/attachments`;
  const taskFolder = `${givenFolder}/task`;
  const taskPath = `${taskFolder}/task.json`;
  const forgeKind = kindOf(FORGE_KINDS, job.forges(job.repository.forge).config);
  const [{ found, unread }, guidance, conventions] = await Promise.all([
    loadAttachments(job.db, job.run.itemId, spec.task.brief.attachments),
    readGuidance(origin),
    readConventions(forgeKind, { cache: origin.cache, commit: origin.base }),
  ]);
  const attachments = found.map(({ name, fileName }) => ({ name, path: `${attachmentsFolder}/${fileName}` }));
  const diffs = await reviewDiffs(spec.task, origin);
  const task = taskFile(role, spec.task, {
    project,
    origin,
    attachments,
    unread,
    lacking: inputs.lacking,
    diffs,
    conventions,
  });

  const stateFolder = `${confinement.inside}/out/state`;
  const stateKey = stateKeyOf(job.spec, agent);
  const state = stateKey ? await loadState(job.db, job.run, stateKey) : null;
  const messagesFile = `${givenFolder}/messages.jsonl`;
  const isSandboxed = confinement.command.length > 0;
  const chosen = { ...env.chosen, ...agent.env };
  const invocation = adapter.invoke(agent, {
    role,
    mayAsk: task.mayAsk,
    givenFolder,
    readableFolders: [attachmentsFolder, taskFolder],
    env: chosen,
    limits: project.limits,
    isSandboxed,
    stateFolder,
    messagesFile,
    isStateRestored: state !== null,
  });
  const variables = {
    ...invocation.defaults,
    ...chosen,
    ...invocation.env,
    ...env.fixed(chosen),
    FORGEHAND_ROLE: role,
    FORGEHAND_MESSAGES: messagesFile,
    FORGEHAND_STATE: stateFolder,
    FORGEHAND_TASK: `${givenFolder}/task.json`,
    FORGEHAND_RESULT: `${confinement.inside}/out/${RESULT_FILE}`,
  };
  const taskJson = JSON.stringify(task, null, 2);
  return {
    ...invocationFiles(invocation, variables),
    ...(state && stateFiles(state)),
    "given/task.json": taskJson,
    // A reading role can only be given a whole folder, and `given` holds the agent's variables.
    "given/task/task.json": taskJson,
    "given/prompt.md": renderPrompt(task, {
      handIn: adapter.handIn,
      taskPath,
      isSealed: confinement.isSealed,
      isSandboxed,
      limits: project.limits,
      wantsPaths: Boolean(project.autoApprove?.paths),
      instructions: project.instructions,
      guidance,
    }),
    ...(job.spec.from?.changed && { "given/setup-failed.md": setupFailedNotice() }),
    ...(writes(role) && { "given/commit-message": job.clean(commitMessage(spec)) }),
    ...Object.fromEntries(found.map(({ fileName, content }) => [`given/attachments/${fileName}`, content])),
  };
}

/** From the base commit, so that an agent's own work cannot rewrite what the next run is told. */
async function readGuidance({ cache, base }: Origin): Promise<{ name: string; text: string } | null> {
  for (const name of GUIDANCE_FILES) {
    const text = await readFileAt(cache, base, name);
    if (text?.trim()) return { name, text };
  }
  return null;
}

function commitMessage({ role, task }: AgentRun): string {
  // A forge acts on "fixes #3" in a commit message.
  const title = (task.milestone?.title ?? task.brief.title).replace(/[#!](?=\d)/g, "").replace(/\s+/g, " ");
  return `${roleOf(role).commitPrefix ?? ""}${title}\n`;
}
