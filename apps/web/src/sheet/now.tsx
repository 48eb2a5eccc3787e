import type { AskView, ItemDetail } from "@forgehand/shared/api";
import { Badge } from "@mantine/core";
import { CheckCircleFillIcon, CircleIcon, IssueOpenedIcon } from "@primer/octicons-react";
import { PullLink } from "../board/item-parts.tsx";
import { SetAside } from "../board/troubles.tsx";
import { useSetAside } from "../data/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { Answers } from "./answers.tsx";
import { Ask } from "./ask.tsx";
import { TestEvidence } from "./evidence.tsx";
import { Hosts } from "./hosts.tsx";
import { Log } from "./log.tsx";
import { runFacts, runName } from "./runs.tsx";

const SIGNS = { merged: CheckCircleFillIcon, current: IssueOpenedIcon, waiting: CircleIcon };

function Milestones({ milestones }: Pick<ItemDetail, "milestones">) {
  return (
    <section className="panel part" aria-label="Milestones">
      <header>
        <h3>Milestones</h3>
        <span className="meta">
          {milestones.filter(({ state }) => state === "merged").length} of {milestones.length} merged
        </span>
      </header>
      <ol className="milestones">
        {milestones.map(({ number, title, state, pulls }) => {
          const Sign = SIGNS[state];
          return (
            <li key={number} data-state={state}>
              <Sign aria-label={state} />
              <span>{title}</span>
              {pulls.map((pull) => (
                <PullLink key={pull.number} pull={pull} />
              ))}
            </li>
          );
        })}
      </ol>
    </section>
  );
}

/** What matters at this moment: a failure or the run under way, then the open ask, or the progress and the plan. */
export function Now({ item, ask }: { item: ItemDetail; ask: AskView | undefined }) {
  const { failure } = item;
  const setAside = (useSetAside() ?? []).filter((row) => row.item.id === item.id);
  const run = item.runs.findLast((each) => (failure ? each.failure : each.state === "running"));
  const asked = ask && !(failure && ask.kind === "recovery") && <Ask key={ask.rev} item={item} ask={ask} />;
  return (
    <div className="parts">
      <Markdown text={item.headline} />
      {setAside.length > 0 && (
        <ul className="panel rows troubles">
          {setAside.map((row) => (
            <SetAside key={`${row.what} ${row.since}`} row={row} />
          ))}
        </ul>
      )}
      {failure && (
        <section className="panel part" aria-label="Failure" data-alarm="">
          <header>
            <h3>The run failed{item.ask && ` (rev-${item.ask.rev})`}</h3>
            {failure.exitCode !== null && <Badge color="red">Exit code {failure.exitCode}</Badge>}
          </header>
          <pre className="excerpt">{failure.excerpt || failure.headline}</pre>
        </section>
      )}
      {item.ask && asked}
      <Hosts item={item} />
      {run && (
        <section className="panel part" aria-label={runName(run)}>
          <header>
            <h3>{runName(run)}</h3>
            <span className={failure ? "meta" : "busy"}>{failure ? "Log" : `Running on ${runFacts(run)}`}</span>
          </header>
          <Log key={run.number} itemId={item.id} run={run.number} hasEnded={run.state === "ended"} />
        </section>
      )}
      {item.evidence && <TestEvidence evidence={item.evidence} />}
      <Answers answers={item.answers} />
      {item.milestones.length > 0 && <Milestones milestones={item.milestones} />}
      {!item.ask && asked}
    </div>
  );
}
