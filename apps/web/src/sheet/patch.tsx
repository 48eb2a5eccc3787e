import { memo } from "react";

const TAGS: Partial<Record<string, "ins" | "del" | "span">> = { "+": "ins", "-": "del", " ": "span" };

/** Each line has its number in the new file. Git's own notes, such as a hunk's heading or a new mode, have none. */
export const Patch = memo(function Patch({ text }: { text: string }) {
  let next = 0;
  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line, index) => {
      const Tag = TAGS[line.charAt(0)] ?? "i";
      if (Tag === "i") next = Number(/^@@ \S+ \+(\d+)/.exec(line)?.[1] ?? next);
      return (
        <Tag key={index} data-line={Tag === "ins" || Tag === "span" ? next++ : undefined}>
          {line}
        </Tag>
      );
    });
  return <pre className="patch">{lines}</pre>;
});
