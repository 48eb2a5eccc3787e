import { inject } from "vitest";
import { createRepository } from "../../../apps/demo/src/gitea/index.ts";
import { describeContract } from "./suite.ts";

const onGitea = (kind) => async () => {
  const [{ url }, { operator, bot }] = [inject("gitea"), inject("accounts")];
  const { fullName } = await createRepository(url, operator, {
    name: `contract-${kind}`,
    files: { "README.md": "# Contract\n" },
    private: true,
    collaborators: [bot.login],
  });
  return { kind, url, fullName, token: bot.token, personToken: operator.token, webhook: {} };
};

describeContract("Gitea", onGitea("gitea"));

// The two adapters differ only by their `Flavour`, which reads job logs and webhooks. All other subjects are the same code.
describeContract("the Forgejo adapter, on Gitea", onGitea("forgejo"), {
  tags: "long",
  subjects: ["statuses", "webhooks"],
});
