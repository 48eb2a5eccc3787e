import type { Evidence } from "@forgehand/shared/domain";
import { Badge } from "@mantine/core";

const FINDINGS: Record<Evidence["result"], [text: string, color: string]> = {
  pending: ["Pending", "gray"],
  fails_without: ["Tests need the change", "teal"],
  passes_anyway: ["Tests pass anyway", "orange"],
  no_tests: ["No new tests", "orange"],
  only_tests: ["Only tests", "gray"],
  inconclusive: ["Inconclusive", "gray"],
};

export function TestEvidence({ evidence: { commit, result, summary, command, excerpt } }: { evidence: Evidence }) {
  const [text, color] = FINDINGS[result];
  return (
    <section className="panel part evidence" aria-label="Test evidence">
      <header>
        <h3>Test evidence</h3>
        <Badge color={color}>{text}</Badge>
        <code className="meta">{commit.slice(0, 10)}</code>
      </header>
      <p>{summary}</p>
      {(command || excerpt) && (
        <pre className="excerpt">{[command && `$ ${command}`, excerpt].filter(Boolean).join("\n")}</pre>
      )}
    </section>
  );
}
