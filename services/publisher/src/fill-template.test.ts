import { expect, test } from "vitest";
import { fillTemplate } from "./fill-template.ts";

const TEMPLATE = `<!-- Thanks!
## Not a heading -->
## Type of change
- [x] Bug fix
- [ ] Feature

## Description
Say what you did. <!-- Briefly. -->

## Testing
I ran every test.

<details><summary>Logs</summary></details>

## Screenshots
`;

test("a plain summary goes under the heading that asks for one, and nothing else is ticked or claimed", () => {
  expect(fillTemplate(TEMPLATE, "Added a writer.").split("\n\n")).toEqual([
    "## Type of change",
    "_Not filled in._",
    "- [ ] Bug fix\n- [ ] Feature",
    "## Description",
    "Added a writer.",
    "## Testing",
    "_Not filled in. The template says:_",
    "> I ran every test.\n> \n> Logs",
    "## Screenshots",
    "_Not filled in._",
  ]);
});

test("the agent's answers and ticks are kept in the template's order, and a box that it dropped comes back empty", () => {
  const summary =
    "# description:\n<!-- Briefly. -->\nA writer.\n### Notes\nSmall.\n## Screenshots\nNone.\n\n" +
    "**Testing**\n```\n## Type of change\n```\n## Type of change\n- [x] Feature";
  expect(fillTemplate(TEMPLATE, summary).split("\n\n")).toEqual([
    "## Type of change",
    "- [x] Feature",
    "- [ ] Bug fix",
    "## Description",
    "A writer.\n### Notes\nSmall.",
    "## Testing",
    "```\n## Type of change\n```",
    "## Screenshots",
    "None.",
  ]);
});

test("the summary comes first where no heading asks for it", () => {
  expect(fillTemplate("- [X] Docs\n  - [x] API", "Did it.")).toBe("Did it.\n\n- [ ] Docs\n  - [ ] API");
  expect(fillTemplate("- [ ] Docs", "Did it.\n\n- [x] Docs")).toBe("Did it.\n\n- [x] Docs");
  expect(fillTemplate("# 概要\n## 理由", "Did it.")).toBe("Did it.\n\n# 概要\n\n## 理由\n\n_Not filled in._");
});

test("a bold line is a heading", () => {
  expect(fillTemplate("**What does this do?**\nTell us.", "Greets.")).toBe("**What does this do?**\n\nGreets.");
});

test("an open code block cannot swallow the sections after it", () => {
  expect(fillTemplate("## Summary\n## Risk", "```\nopen")).toBe(
    "## Summary\n\n> ```\n> open\n\n## Risk\n\n_Not filled in._",
  );
});
