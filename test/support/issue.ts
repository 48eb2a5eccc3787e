import { inject } from "vitest";
import { giteaApiByPassword } from "../../apps/demo/src/gitea/api.ts";
import { giteaApi, mergePullRequest } from "../../apps/demo/src/gitea/index.ts";
import { until } from "./until.ts";

/** People use their passwords, because checking a token is half of what a request costs Gitea. The bot keeps its scopes. */
export function apiOf(role) {
  const [{ url }, { login, password, token }] = [inject("gitea"), inject("accounts")[role]];
  return role === "bot" ? giteaApi(url, token) : giteaApiByPassword(url, login, password);
}

/** An issue as people see it: on the real Gitea, not through the proxy, and through Forgehand's API. */
export function issueOn(world, number, home = null) {
  const bot = inject("accounts").bot.login;
  const fullName = () => (home?.repository ?? world.repository).fullName;
  const repo = () => `/repos/${fullName()}`;
  const edit = (changes, role = "operator") => apiOf(role).patch(`${repo()}/issues/${number}`, changes);

  const issue = {
    number,
    edit,
    read: () => apiOf("operator").get(`${repo()}/issues/${number}`),
    assign: (role, assignees = [bot]) => edit({ assignees }, role),
    unassign: (role) => edit({ assignees: [] }, role),
    /** Puts a new label of this name on it. */
    async label(name) {
      const { id } = await apiOf("operator").post(`${repo()}/labels`, { name, color: "#336699" });
      await apiOf("operator").post(`${repo()}/issues/${number}/labels`, { labels: [id] });
      return { remove: () => apiOf("operator").delete(`${repo()}/issues/${number}/labels/${id}`) };
    },
    say: (body, role = "operator", on = number) => apiOf(role).post(`${repo()}/issues/${on}/comments`, { body }),
    editComment: (comment, body, role) => apiOf(role).patch(`${repo()}/issues/comments/${comment.id}`, { body }),

    async botComments(on = number) {
      const comments = await apiOf("operator").get(`${repo()}/issues/${on}/comments`);
      return comments.filter((comment) => comment.user.login === bot);
    },
    /** The first line that people see of each of the bot's comments. */
    headings: async () => (await issue.botComments()).map(({ body }) => body.split("\n")[1].replace(/^### /, "")),
    /** Waits for a comment of the bot's, other than its status, with this text in it. */
    hears: (text, on = number) =>
      until(`the bot to say "${text}"`, async () =>
        (await issue.botComments(on)).find(({ body }) => body.includes(text) && !body.includes("Forgehand status")),
      ),
    statusSays: (text) =>
      until(`the status to say "${text}"`, async () =>
        (await issue.botComments()).find(({ body }) => body.includes(text) && body.includes("Forgehand status")),
      ),
    reactsTo: (comment) =>
      until(
        "a reaction",
        async () => (await apiOf("operator").get(`${repo()}/issues/comments/${comment.id}/reactions`))?.[0]?.content,
      ),

    item: async () =>
      (await world.api("/api/items")).items.findLast(
        (item) => item.issue === number && (!home || item.project === home.project),
      ),
    async reaches(wanted) {
      let item;
      const matches = () =>
        Object.entries(wanted).every(
          ([key, value]) => (item?.ask && key === "rev" ? item.ask.rev : item?.[key]) === value,
        );
      await until(
        () => `${JSON.stringify(wanted)}; the item is ${JSON.stringify(item)}`,
        async () => (item = await issue.item()) && matches(),
      ).catch(async (error) => {
        const comments = await issue.botComments().catch(() => []);
        const said = comments.map(
          (each) => `${each.created_at} ${each.updated_at} ${JSON.stringify(each.body.slice(0, 400))}`,
        );
        throw Object.assign(error, {
          message: [error.message, "The bot's last comments:", ...said.slice(-4)].join("\n"),
        });
      });
      return item;
    },
    /** Waits until the item waits for this, and any ask about it can be read on the issue. */
    async waitsFor(waitingFor, more = {}) {
      const item = await issue.reaches({ waitingFor, ...more });
      return { ...item, comment: item.ask && (await issue.hears(`(rev-${item.ask.rev})\n`)) };
    },
    async approve() {
      await issue.waitsFor("approval");
      return issue.say("approve");
    },

    async pullRequests() {
      const pulls = [];
      for (let page = 1; page < 20; page++) {
        const rows = await apiOf("operator").get(`${repo()}/pulls?state=all&page=${page}`);
        if (rows.length === 0) break;
        pulls.push(...rows);
      }
      return pulls
        .filter(({ head }) => head.label.startsWith(`forgehand/issue-${number}/`))
        .map((pull) => ({
          number: pull.number,
          branch: pull.head.label.split("/").at(-1),
          state: pull.merged ? "merged" : pull.state,
        }))
        .sort((one, other) => one.number - other.number);
    },
    pull: (pull) => apiOf("operator").get(`${repo()}/pulls/${pull}`),
    setPullState: (pull, state) => apiOf("operator").patch(`${repo()}/pulls/${pull}`, { state }),
    mergePull: (pull, style) =>
      mergePullRequest(inject("gitea").url, inject("accounts").operator, fullName(), pull, style),
    async merge(style) {
      const { pr } = await issue.waitsFor("merge");
      await issue.mergePull(pr.number, style);
      await until("the merge to be noticed", async () => {
        const now = (await issue.item()).pr;
        return now?.number !== pr.number || now.state === "merged";
      });
    },
    async isDoneAndClosed() {
      await issue.reaches({ stage: "done" });
      await until("the issue to close", async () => (await issue.read()).state === "closed");
      await issue.statusSays("Done.");
    },
  };
  return issue;
}
