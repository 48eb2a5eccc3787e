import { once } from "node:events";
import { createServer } from "node:http";
import { LLMock } from "@copilotkit/aimock";
import { claudeCli, codexCli } from "./agent-clis.ts";

export const MODEL_KEY = "scripted-model-key";
/** What each of the model's replies claims to have used. */
export const TOKENS_PER_REPLY = 1_100;

const ROLE_BY_HEADING = {
  "# Propose an architecture": "architecture",
  "# Plan the work for an issue": "plan",
  "# Review a plan": "plan_review",
  "# Implement one milestone": "implement",
  "# Repair a milestone": "repair",
  "# Review a milestone": "review",
  "# Review a pull request": "review",
  "# Does this issue still apply?": "relevance",
  "# Answer a question about the code": "answer",
};

/** The role of the last prompt in a message. A prompt that got no answer may share its message with the next. */
function roleIn({ role, content }) {
  const text = role === "user" ? JSON.stringify(content) : "";
  const headings = Object.keys(ROLE_BY_HEADING).filter((heading) => text.includes(heading));
  return ROLE_BY_HEADING[headings.toSorted((a, b) => text.lastIndexOf(b) - text.lastIndexOf(a))[0]];
}

export const useTool = (name, input) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });
export const shell = (command) => useTool("Bash", { command });
export const finish = (result) => useTool("StructuredOutput", result);
export const say = (content) => ({ content });
export const apiError = (status, type, message) => ({ status, error: { type, message } });
/** Codex has another shell tool, and gives its result as its last message. */
export const codexShell = (cmd) => useTool("exec_command", { cmd });
export const codexFinish = (result) => say(JSON.stringify(result));

/**
 * A model on loopback that plays a script: for each role, its replies in order, such as
 * `{ implement: [shell("touch a"), finish({ status: "done", summary: "…" })] }`. Every run starts its role's script anew.
 * A reply may be a function of the request.
 */
export async function startScriptedModel(script) {
  const requests = [];
  const server = new LLMock({ host: "127.0.0.1", port: 0 });
  server.addFixture({
    match: { predicate: () => true },
    async response({ model, messages: all, tools = [] }) {
      const prompts = all.flatMap((message, index) => (roleIn(message) ? [index] : []));
      const from = prompts.length > 1 ? prompts.at(-1) : 0;
      const [earlier, messages] = [JSON.stringify(all.slice(0, from)), all.slice(from)];
      const textOf = (author) =>
        messages
          .filter(({ role }) => role === author)
          .map(({ content }) => (typeof content === "string" ? content : JSON.stringify(content)));
      const prompt = textOf("user").join("\n");
      const role = messages.map(roleIn).find(Boolean);
      const toolNames = tools.map((tool) => tool.function.name);
      requests.push({ role, model, prompt, earlier, tools: toolNames, toolResults: textOf("tool") });
      const step = script[role]?.[textOf("assistant").length] ?? say("That is all.");
      const reply = typeof step === "function" ? await step(requests.at(-1)) : step;
      return reply.error ? reply : { ...reply, usage: { input_tokens: 1_000, output_tokens: 100 } };
    },
  });
  const url = await server.start();
  return {
    /** An entry for the configuration's `agents`: the pinned Claude Code, pointed at this model. */
    agent: {
      kind: "claude",
      command: [await claudeCli()],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: MODEL_KEY },
    },
    /** The same for the pinned Codex. */
    codex: {
      kind: "codex",
      command: [await codexCli()],
      env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: MODEL_KEY },
    },
    /** `{ role, model, prompt, earlier, tools, toolResults }` for each request so far. `earlier` is the runs before, as JSON. */
    requests,
    stop: () => server.stop(),
  };
}

/** A provider on loopback that gives every request the same error, with fields and headers that a script cannot. */
export async function startRefusingProvider(status, error, headers = {}) {
  const logins = [];
  const server = createServer((request, response) => {
    logins.push(request.headers.authorization);
    request.resume().on("end", () => {
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify({ type: "error", error }));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The Authorization header of each request so far. */
    logins,
    stop: () => server[Symbol.asyncDispose](),
  };
}
