import type { HistoryEntry } from "@forgehand/shared/api";
import {
  AlertIcon,
  CheckIcon,
  CommentIcon,
  GitPullRequestIcon,
  HubotIcon,
  type Icon,
  IssueOpenedIcon,
  QuestionIcon,
  TerminalIcon,
} from "@primer/octicons-react";
import { Ago } from "../text/ago.tsx";
import { Markdown } from "../text/markdown.tsx";

const SIGNS: Record<HistoryEntry["kind"], Icon> = {
  issue: IssueOpenedIcon,
  message: CommentIcon,
  reply: HubotIcon,
  ask: QuestionIcon,
  answer: CheckIcon,
  run: TerminalIcon,
  pull: GitPullRequestIcon,
  stall: AlertIcon,
};

/** The API tells an answer as a message, and then as what closed the ask. */
function isAnswer(entries: HistoryEntry[], index: number): boolean {
  const next = entries.slice(index + 1).find(({ kind }) => kind === "message" || kind === "answer");
  return next?.kind === "answer" && next.text === entries[index]?.text;
}

export function History({ entries }: { entries: HistoryEntry[] }) {
  const rows = entries.map(({ at, kind, summary, text }, index) => {
    if (kind === "message" && isAnswer(entries, index)) return null;
    const Sign = SIGNS[kind];
    return (
      <li key={index} data-kind={kind}>
        <span className="sign">
          <Sign size={14} />
        </span>
        <div>
          {summary}{" "}
          <span className="meta">
            <Ago time={at} />
          </span>
          {text && <Markdown text={text} />}
        </div>
      </li>
    );
  });
  return <ol className="history">{rows.reverse()}</ol>;
}
