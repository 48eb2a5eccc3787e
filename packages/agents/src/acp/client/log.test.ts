import { expect, onTestFinished, test, vi } from "vitest";
import { createLog } from "./log.ts";

const saying = (text) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const calling = (sessionUpdate, status) => ({ sessionUpdate, toolCallId: "1", title: "ls", status });

test.for([
  ["standard error", (log) => log.write("A warning")],
  ["a note", (log) => log.note("a permission was refused")],
  ["the end of an earlier tool call", (log) => log.show(calling("tool_call_update", "failed"))],
  ["a plan", (log) => log.show({ sessionUpdate: "plan", entries: [] })],
])("a secret that comes in pieces stays on one line, where it can be masked, in spite of %s", ([, interrupt]) => {
  const written = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => written.mockRestore());
  const log = createLog();

  log.show(calling("tool_call", "pending"));
  log.show(saying("The key is first-half"));
  interrupt(log);
  log.show(saying("-second-half."));
  log.flush();

  const lines = written.mock.calls.map(([line]) => JSON.parse(line).text);
  expect(lines.length).toBeGreaterThan(1);
  expect(lines.at(-1)).toBe("The key is first-half-second-half.");
});
