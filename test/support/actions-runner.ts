import { inject } from "vitest";
import { apiOf } from "./issue.ts";
import { until } from "./until.ts";

export async function repositoryWithActions(world) {
  const { fullName } = await world.createRepository();
  await apiOf("operator").patch(`/repos/${fullName}`, { has_actions: true });
  return fullName;
}

/** Plays a Gitea Actions runner: takes the repository's next job, writes these lines to its log, and ends it so. */
export async function failNextJob(fullName, lines, result = "RESULT_FAILURE") {
  let headers = {};
  async function call(method, message) {
    const response = await fetch(`${inject("gitea").url}/api/actions/runner.v1.RunnerService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(message),
    });
    if (!response.ok) throw new Error(`${method} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }
  const { token } = await apiOf("operator").post(`/repos/${fullName}/actions/runners/registration-token`);
  const { runner } = await call("Register", { name: "test", token, labels: ["test"] });
  headers = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };

  const task = await until("a job", async () => (await call("FetchTask", {})).task);
  const time = new Date().toISOString();
  const rows = lines.map((content) => ({ time, content }));
  await call("UpdateLog", { taskId: task.id, index: 0, rows, noMore: true });
  await call("UpdateTask", { state: { id: task.id, result, stoppedAt: time } });
}
