import { gitea } from "../gitea/descriptor.ts";
import type { ForgeKind } from "../kind.ts";

export const forgejo: ForgeKind = {
  ...gitea,
  name: "forgejo",
  title: "Forgejo",
  open: async (...args) => (await import("./index.ts")).forgejoForge(...args),
  openSetup: async (...args) => (await import("./index.ts")).forgejoSetup(...args),
  ciPaths: [".forgejo/{workflows,actions}"],
  templateFolders: ["", ".forgejo/", ".gitea/", ".github/", "docs/"],
  filePages: { route: "src/commit", asSource: "display=source" },
  codeOwners: { folders: ["", "docs/", ".gitea/", ".forgejo/"], syntax: "expressions" },
  // A proxy may pass only /api/v1. The version there ends in the Gitea that it forked from: 12.0.0+gitea-1.22.0.
  isGiteaFork: async (version, hasVersionAt) => version.includes("+gitea-") || hasVersionAt("/api/forgejo/v1/version"),
};
