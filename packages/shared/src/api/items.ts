import { z } from "zod";
import { AskKind, Diff, Failure, ItemSheet, ItemSummary, type ItemView, RunEnd, STAGES } from "../domain/index.ts";
import { name, optional, time } from "./parts.ts";

const failure = Failure.extend({ endedAt: time });
const usage = z.object({
  tokens: z.number(),
  usd: z.number(),
  unpriced: z.literal(true).optional().describe("Some tokens have no known price, so `usd` is only a lower bound"),
});
const summary = ItemSummary.shape;
const sheet = ItemSheet.shape;

export const itemSchema = z
  .object({
    id: z.string(),
    project: z.string(),
    origin: z
      .enum(["issue", "pull", "request", "schedule"])
      .describe(
        "A pull is a person's pull request, whose number is in `issue`. A request is made in chat or through the API",
      ),
    issue: z.int().nullable(),
    ...summary,
    url: z.string().describe("The issue's page"),
    owner: z.string().describe("The operator who started it"),
    ask: summary.ask.describe("The open one"),
    questionCause: summary.questionCause.describe("Why the open question is asked, unless an agent put it"),
    failure: failure.nullable(),
    spent: usage.extend({ runs: z.int() }).describe("The tokens and dollars include those of runs under way"),
    raisedBudget: summary.raisedBudget.describe("The limits that an operator has raised for it, if any"),
    updatedAt: time,
    frozen: z.boolean().describe("Its project has left the configuration"),
    setAside: z.boolean().describe("It has a row in /api/set-aside"),
  })
  .meta({ id: "Item" }) satisfies z.ZodType<ItemView, ItemView>;

const askSchema = z
  .object({
    rev: z.int(),
    kind: AskKind,
    text: z.string().describe("Markdown, as it was put to people"),
    state: z.enum(["open", "answered", "expired", "superseded"]),
    openedAt: time,
    closedAt: time.nullable(),
    answer: z.string().nullable(),
    answeredBy: z.string().nullable(),
    answeredIn: z.string().nullable().describe("The channel"),
  })
  .meta({ id: "Ask" });

const runSchema = z
  .object({
    number: z.int(),
    role: RunEnd.shape.role,
    vm: z.string(),
    state: z.enum(["queued", "admitted", "running", "ended"]),
    queuedAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable(),
    outcome: z.enum(RunEnd.shape.outcome.options.map(({ shape }) => shape.kind.value)).nullable(),
    failure: failure.nullable(),
    failedChecks: z.array(z.string()).describe("The commands that failed, if the outcome is `checked`"),
    forEvidence: z.boolean().describe("It ran the checks without the change, where new tests are meant to fail"),
    reason: z.string().nullable().describe("Why its result is unreadable, its login refused or its start impossible"),
    hasDiff: z.boolean().describe("It added commits, and their diff is still kept"),
    usage: usage.nullable().describe("So far, while it runs"),
  })
  .meta({ id: "Run" });

const historyEntrySchema = z
  .object({
    at: time,
    kind: z.enum(["issue", "message", "reply", "ask", "answer", "run", "pull", "stall"]),
    summary: z.string().describe("One plain sentence"),
    text: z.string().nullable().describe("What was said, as Markdown, cut at 2,000 characters"),
  })
  .meta({ id: "HistoryEntry" });

const milestoneSchema = sheet.milestones.element
  .extend({ description: z.string().describe("Markdown") })
  .meta({ id: "Milestone" });

const itemDetailSchema = z
  .object({
    ...itemSchema.shape,
    headline: z.string().describe("Where it stands, as Markdown"),
    options: sheet.options.describe("What can be said now. A command with `<…>` in it needs text in that place"),
    milestones: z.array(milestoneSchema).describe("Of the approved plan; empty before approval"),
    approval: sheet.approval,
    refusedHosts: z.array(z.string()).describe("Hosts that its runs were kept from. The runs chose these names"),
    allowedHosts: z.array(z.string()).describe("Hosts that an operator has allowed with `allow host`"),
    evidence: sheet.evidence.unwrap().describe("Whether the pushed commit's tests fail without its change"),
    answers: sheet.answers
      .unwrap()
      .describe("The last 10 questions, oldest first. `answer` and `failure` are Markdown"),
    asks: z.array(askSchema).describe("The last 50, oldest first"),
    runs: z.array(runSchema).describe("The last 200, oldest first"),
    history: z.array(historyEntrySchema).describe("The last 200 entries, oldest first"),
  })
  .meta({ id: "ItemDetail" });

const logPieceSchema = z
  .object({
    text: z.string(),
    next: z.string().describe("The `after` of the next piece"),
    ended: z.boolean().describe("The run has ended, so its log grows no more"),
    more: z.boolean().describe("More is stored already"),
    cut: z.boolean().optional().describe("`tail` left the beginning out"),
  })
  .meta({ id: "LogPiece" });

export const itemParamsSchema = z.object({ id: z.string().describe("The id, or `project#issue`") });

const runParamsSchema = itemParamsSchema.extend({ number: z.coerce.number().int().min(1).max(1e9) });

export const itemRoutes = {
  listItems: {
    method: "GET",
    url: "/items",
    summary: "Items, newest first, up to 100 a page",
    querystring: z.object({
      q: optional(z.string().max(200)).describe(
        'Words that the title or text must all have, "a phrase", #12 or project#12',
      ),
      project: optional(name),
      stage: optional(z.enum(STAGES)),
      owner: optional(name),
      waiting: optional(z.enum(["true", "false"])).describe("`true` keeps only the items that wait for a person"),
      cursor: optional(z.uuid({ error: "pass the `next` of the page before" })),
      limit: optional(z.coerce.number().int().min(1).max(100)).describe("100 if left out"),
    }),
    response: {
      200: z.object({
        items: z.array(itemSchema),
        next: z.string().nullable().describe("The `cursor` of the next page"),
        incomplete: z
          .literal(true)
          .optional()
          .describe("Older items are still being indexed, so a search may miss some"),
      }),
    },
  },
  readItem: {
    method: "GET",
    url: "/items/:id",
    summary: "One item, with its asks, runs and history",
    params: itemParamsSchema,
    response: { 200: itemDetailSchema },
  },
  readLog: {
    method: "GET",
    url: "/items/:id/runs/:number/log",
    summary: "A piece of a run's log",
    params: runParamsSchema,
    querystring: z.object({
      after: optional(z.string().regex(/^\d{1,9}\.\d{1,9}$/, { error: "pass the `next` of the piece before" })),
      tail: optional(z.enum(["true", "false"])).describe("Without `after`, `true` starts near the end"),
    }),
    response: { 200: logPieceSchema },
  },
  readDiff: {
    method: "GET",
    url: "/items/:id/runs/:number/diff",
    summary: "The whole change against its base, as a run left it",
    params: runParamsSchema,
    response: { 200: Diff },
  },
};

/** The data of each server-sent event, by its name. */
export type LiveEvents = {
  item: ItemView;
  log: { itemId: string; run: number };
  system: Record<string, never>;
  reset: Record<string, never>;
};

export type AskView = z.infer<typeof askSchema>;
export type RunView = z.infer<typeof runSchema>;
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
export type ItemDetail = z.infer<typeof itemDetailSchema>;
export type LogPiece = z.infer<typeof logPieceSchema>;
