import { RecordIssueEffect, whereSaid } from "@forgehand/shared/domain";
import { explain, isFault } from "@forgehand/shared/fault";
import {
  ASKED_A_QUESTION,
  digestOf,
  type Forges,
  isHandedOver,
  recordedItemOf,
  recordIdentity,
  withMarker,
} from "@forgehand/forges";
import { type Context, notYet } from "@forgehand/queue";
import {
  addHints,
  addRoomFact,
  raiseProblem,
  requestProblem,
  storable,
  syncGroup,
  type WorkRequest,
} from "@forgehand/db";
import { createRedactor, cut } from "@forgehand/shared/text";
import { cleanTitle } from "./clean.ts";
import { ensure, removeAll } from "./ensure.ts";
import { cleanToFit } from "./fit.ts";
import type { Delivery, Done, Sending } from "./job.ts";

const MAX_TITLE_LENGTH = 80;
/** How far the forge's clock is allowed to lag behind the database's. */
const CLOCK_SLACK_MS = 3_600_000;

function titleOf(text: string, project: string): string {
  const line = text.trim().split("\n", 1).join("").trim();
  const start = cut(line, MAX_TITLE_LENGTH, { mark: "", inCodePoints: true });
  if (start === line) return line || `New work for ${project}`;
  return `${start.replace(/\s\S{0,20}$/, "").trimEnd()}…`;
}

function bodyOf(
  { id, operator, schedule, channel, isQuestion, byAdministrator, retriedBy }: WorkRequest,
  text: string,
  forge: ReturnType<Forges>,
): string {
  const origin = schedule
    ? `_The schedule \`${schedule}\` opened this for ${operator}._`
    : `_${operator} ${isQuestion ? ASKED_A_QUESTION : "asked for this"} ${whereSaid(channel, { byAdministrator })}._`;
  const retry = retriedBy ? ` _It was refused, and retried by ${retriedBy}._` : "";
  return withMarker(recordIdentity(id), cleanToFit(forge, `${origin}${retry}\n\n${text}`));
}

/** The problem reaches the log, the board and every chat. The chat that asked gets a reply in its place. */
function refused({ config, log }: Context, request: WorkRequest, cause: string, issue?: number): Done {
  const { id, chat, project, operator, schedule } = request;
  const asker = schedule ? `the schedule ${schedule}` : operator;
  const reason = storable(createRedactor(config.secrets)(cause));
  const kept = `Its text is kept: try again on the board, or with \`forgehand requests retry ${id}\`.`;
  const problem = `The work that ${asker} asked for in ${project} has not begun. ${reason} ${kept}`;
  return {
    async record(tx) {
      await tx.workRequest.updateMany({ where: { id }, data: { refusal: reason, issue } });
      await raiseProblem(tx, log, requestProblem(id), problem, chat ? [chat] : []);
      return chat ? [await addRoomFact(tx, chat, `refused/${id}`, { type: "request.refused", project, reason })] : [];
    },
  };
}

/** Opens the issue that stands for work asked for in chat or through the API. Intake then makes the item. */
export async function toRecordIssue(given: Sending, forges: Forges): Promise<Delivery> {
  const { context, lease, row } = given;
  const { db, config } = context;
  const { request: id } = RecordIssueEffect.parse(row.payload);
  const request = await db.workRequest.findUniqueOrThrow({ where: { id } });
  const project = config.projects.get(request.project);
  const refuse = (cause: string, issue?: number) => refused(context, request, cause, issue);
  if (!project) return { sending: given, carryOut: async () => refuse("The project has left the configuration.") };

  const repository = await db.repository.findFirst({ where: { project: project.name, configuredAs: project.repo } });
  if (!repository) throw notYet("The first poll has not found the repository yet.", 1_000);
  const forge = forges(project.forge);
  const remote = forge.repository(repository);
  const sending = { ...given, log: context.log.child({ item: project.name }), settleMs: forge.config.settleMs };
  const since = new Date(request.createdAt.getTime() - CLOCK_SLACK_MS);
  const findItem = () => db.item.findUnique({ where: { id }, select: { issue: true } });
  const findCopies = async () => (await remote.findOwnIssues(since)).filter(({ body }) => recordedItemOf(body) === id);

  // After a request whose fate is unknown, a refusal is final only once a look has shown that it made no issue.
  let mayExist = row.sentAt !== null;

  async function ensureIssue() {
    const text = createRedactor(config.secrets)(request.text);
    const body = bodyOf(request, text, forge);
    await lease.commit((tx) => tx.workRequest.updateMany({ where: { id }, data: { digest: digestOf(body) } }));
    return ensure(sending, {
      find: findCopies,
      create() {
        mayExist = false;
        return remote.createIssue(cleanTitle(titleOf(text, request.project)), body);
      },
    });
  }

  const opened = (issue: number): Done => ({
    async record(tx) {
      const hint = { repositoryId: repository.id, issue, pull: null };
      await tx.workRequest.updateMany({ where: { id }, data: { issue } });
      await addHints(tx, [hint]);
      return [{ queue: "sync", group: syncGroup(hint), reason: `${project.name}#${issue}: its record issue` }];
    },
  });

  return {
    sending,
    async carryOut() {
      try {
        const issue = await ensureIssue();
        const identity = { bot: await forge.bot(), label: forge.config.label };
        if (!issue) return {};
        // A forge silently drops the assignee or the label when the author may not write to the repository.
        if (isHandedOver(issue, identity) || (await findItem())) return opened(issue.number);
        return refuse(`The bot could not be assigned to #${issue.number}. Give it write access.`, issue.number);
      } catch (error) {
        if (!isFault(error, "forge_refused", "forge_not_found") || mayExist) throw error;
        return refuse(`${explain(error)} Check that its repository has issues on and is not archived.`);
      }
    },
    async recheck() {
      const item = await findItem();
      const copies = await findCopies().catch((error: unknown) => {
        // What refused the issue may refuse this look for good, and has been reported.
        if (request.refusal !== null && !item && isFault(error, "forge_refused", "forge_not_found")) return [];
        throw error;
      });
      const extras = copies.filter(({ number, open }) => open && number !== (item ?? request).issue);
      return removeAll(extras, ({ number }) => remote.closeIssue(number));
    },
  };
}
