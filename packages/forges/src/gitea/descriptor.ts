import { token } from "@forgehand/config";
import { z } from "zod";
import type { ForgeKind } from "../kind.ts";

export const gitea: ForgeKind = {
  name: "gitea",
  title: "Gitea",
  open: async (...args) => (await import("./index.ts")).giteaForge(...args),
  openSetup: async (...args) => (await import("./setup.ts")).giteaSetup(...args),
  ciPaths: [".gitea/{workflows,actions}"],
  templateFolders: ["", ".gitea/", ".github/"],
  filePages: { route: "src/commit", asSource: "display=source" },
  codeOwners: { folders: ["", "docs/", ".gitea/"], syntax: "expressions" },
  signIn: { scope: "read:user", accountUrl: (url) => `${url}/api/v1/user`, unknownCode: /client is not authorized/ },
  settings: () =>
    z
      .object({ token: token.describe("The access token of the bot's account.") })
      .transform((own) => ({ ...own, app: null })),
  misplaced: (owner) => `is only for a forge with "kind: ${owner}". Add that, or use a token.`,
};
