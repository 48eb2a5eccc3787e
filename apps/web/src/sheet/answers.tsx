import type { ItemDetail } from "@forgehand/shared/api";
import { Markdown } from "../text/markdown.tsx";

/** Operators' questions about the code, newest first. */
export function Answers({ answers }: Pick<ItemDetail, "answers">) {
  const panels = answers.map(({ question, answer, failure }, index) => (
    <article key={`${index} ${question}`} className="panel part" aria-label="Answer">
      <header>
        <h3>{answer ? "Answer" : failure ? "Not answered" : "Question"}</h3>
        {!answer && !failure && <span className="busy">Being answered</span>}
      </header>
      <Markdown text={question.replace(/^/gm, "> ")} />
      <Markdown text={answer ?? failure ?? ""} />
    </article>
  ));
  return panels.toReversed();
}
