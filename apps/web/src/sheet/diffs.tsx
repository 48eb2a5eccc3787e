import type { ItemDetail } from "@forgehand/shared/api";
import type { Diff, FileDiff } from "@forgehand/shared/domain";
import { NativeSelect, Skeleton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { get } from "../data/http.ts";
import { count, whole } from "../text/words.ts";
import { Patch } from "./patch.tsx";
import { runName } from "./runs.tsx";

/** Files start open only while the page stays short. */
const OPEN_FILES = 20;
const OPEN_LINES = 200;

function Counts({ added, removed }: NonNullable<FileDiff["lines"]>) {
  return (
    <span className="counts">
      <span className="added">+{whole(added)}</span> <span className="removed">−{whole(removed)}</span>
    </span>
  );
}

function Content({ lines, patch }: FileDiff) {
  if (!lines) return <p className="empty">This file is binary, or too large to compare.</p>;
  if (patch === null) return <p className="empty">This is too large to show. The pull request will have it.</p>;
  return patch ? <Patch text={patch} /> : <p className="empty">Only its name has changed.</p>;
}

function File({ file, isEarly }: { file: FileDiff; isEarly: boolean }) {
  const { path, renamedFrom, lines } = file;
  const [isOpen, setOpen] = useState(isEarly && lines !== null && lines.added + lines.removed <= OPEN_LINES);
  return (
    <details className="panel file" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {lines && <Counts {...lines} />}
        <code>{renamedFrom ? `${renamedFrom} → ${path}` : path}</code>
      </summary>
      {isOpen && <Content {...file} />}
    </details>
  );
}

function Files({ itemId, run }: { itemId: string; run: number }) {
  const { data: diff, error } = useQuery({
    queryKey: ["diff", itemId, run],
    queryFn: () => get<Diff>(`items/${itemId}/runs/${run}/diff`),
  });
  if (!diff) return error ? <p className="empty">{error.message}</p> : <Skeleton height={160} />;
  const { base, head, files, moreFiles } = diff;
  return (
    <>
      <p className="meta">
        {count(files.length + moreFiles, "file")} changed, from the base <code>{base.slice(0, 10)}</code> to{" "}
        <code>{head.slice(0, 10)}</code>
      </p>
      {files.map((file, index) => (
        <File key={index} file={file} isEarly={index < OPEN_FILES} />
      ))}
      {moreFiles > 0 && <p className="empty">And {count(moreFiles, "more file")}.</p>}
    </>
  );
}

/** The whole change as the latest writing run left it, or as an earlier one did. */
export function Diffs({ item }: { item: ItemDetail }) {
  const runs = item.runs.filter(({ hasDiff }) => hasDiff).reverse();
  const [chosen, choose] = useState<number | null>(null);
  const run = runs.find(({ number }) => number === chosen) ?? runs[0];
  if (!run)
    return <p className="empty">A diff shows when a run has ended with commits, for as long as its log is kept.</p>;
  return (
    <div className="parts">
      <NativeSelect
        aria-label="Version"
        value={run.number}
        data={runs.map((each) => ({ value: String(each.number), label: `After ${runName(each).toLowerCase()}` }))}
        onChange={(event) => choose(Number(event.currentTarget.value))}
      />
      <Files key={run.number} itemId={item.id} run={run.number} />
    </div>
  );
}
