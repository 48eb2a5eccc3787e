import type { Outcomes } from "@forgehand/shared/api";
import { Section } from "../shell/section.tsx";
import { whole } from "../text/words.ts";

export function Causes({ rows }: { rows: Outcomes["rows"] }) {
  const troubled = rows.filter(({ failures }) => failures.length > 0);
  const most = Math.max(...troubled.map(({ failures }) => failures[0]?.count ?? 0));
  return (
    <Section title="Commonest causes of failure">
      {troubled.length === 0 && <p className="panel empty">Nothing failed in this period.</p>}
      <div className="pair">
        {troubled.map(({ name, failures }) => (
          <div key={name} className="panel causes">
            <h3>{name}</h3>
            <ol>
              {failures.map(({ cause, count }) => (
                <li key={cause}>
                  <span>{cause}</span> <b>{whole(count)}</b>
                  <span className="measure" style={{ width: `${(100 * count) / most}%` }} />
                </li>
              ))}
            </ol>
          </div>
        ))}
      </div>
    </Section>
  );
}
