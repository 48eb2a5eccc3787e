import { warn } from "@forgehand/config";
import type { ForgeKind } from "../kind.ts";
import { apiUrls, hostedUrl, KEY_FILE, settings, toPrivateKey } from "./settings.ts";

export const github: ForgeKind = {
  name: "github",
  title: "GitHub",
  open: async (...args) => (await import("./index.ts")).githubForge(...args),
  openSetup: async (config, caFile) => (await import("./setup.ts")).githubSetup(config, caFile),
  settings,
  hostedUrl,
  ciPaths: [".github/{workflows,actions}"],
  templateFolders: [".github/", "", "docs/"],
  filePages: { route: "blob", asSource: "plain=1" },
  codeOwners: { folders: [".github/", "", "docs/"], syntax: "globs" },
  signIn: { scope: null, accountUrl: (url) => `${apiUrls(url).rest}/user`, unknownCode: /^bad_verification_code/ },
  contentDomains: ["githubusercontent.com"],
  workflowRight: {
    folder: ".github/workflows",
    refusal: /refusing to allow .{1,40} to create or update workflow/,
    remedy: "To let me change workflows, give my token the scope `workflow`, or my App the Workflows permission.",
  },
  app: { label: "A GitHub App, which takes no seat and is given work by a label", keyFile: KEY_FILE, toPrivateKey },
  judgeToken({ token }, login) {
    if (!token?.startsWith("github_pat_")) return null;
    return warn(
      `The token is ${login}'s. It is fine-grained, so GitHub does not tell what it may do, and keeps a private repository's check runs from it.`,
      "Use a classic token with the scope repo, or an App. This one needs Contents, Issues and Pull requests to write, and Actions and Commit statuses to read.",
    );
  },
};
