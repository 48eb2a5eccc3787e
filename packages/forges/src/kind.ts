import type { ForgeConfig, ForgeKindSettings, Verdict } from "@forgehand/config";
import type { Backoff } from "@forgehand/queue";
import type { Forge } from "./forge.ts";
import type { ForgeSetup } from "./setup.ts";

/** One kind of forge. Every command loads the descriptors, so they import their adapters lazily. */
export type ForgeKind = ForgeKindSettings & {
  open(config: ForgeConfig, caFile: string | null, backoff: Backoff): Promise<Forge>;
  /** `kinds` is the registry, in which a product finds its forks. */
  openSetup(config: ForgeConfig, caFile: string | null, kinds: readonly ForgeKind[]): Promise<ForgeSetup>;
  /** Tells a fork of Gitea from the others, by the version that Gitea's route gives or by a version route of its own. */
  isGiteaFork?(version: string, hasVersionAt: (path: string) => Promise<boolean>): Promise<boolean>;
  /** Globs for the files that its own CI runs. The path policy protects them on every forge. */
  ciPaths: string[];
  /** Where it looks for a pull request's template, in order. Each ends in a slash, but for the root, which is "". */
  templateFolders: string[];
  /** The same for CODEOWNERS, and how it reads that file's patterns. */
  codeOwners: { folders: string[]; syntax: "globs" | "expressions" };
  /** A file at a commit is at `REPOSITORY/route/COMMIT/PATH`. The query `asSource` shows the lines of one that it renders. */
  filePages: { route: string; asSource: string };
  /** Its OAuth. `accountUrl` gives a token's `login`. `unknownCode` matches a refusal that finds fault with the code alone. */
  signIn: { scope: string | null; accountUrl(url: string): string; unknownCode: RegExp };
  /** Domains, besides the forge's own, that serve its repositories' files. */
  contentDomains?: string[];
  /** Where pushing a workflow file to `folder` takes a right of its own. `refusal` matches what git prints without it. */
  workflowRight?: { folder: string; refusal: RegExp; remedy: string };
  /** For `init`, where the bot can be an app in place of an account. */
  app?: {
    /** The choice as it is offered. */
    label: string;
    /** The file that holds the key, as a remedy names it. */
    keyFile: string;
    /** The key in PEM form, or undefined if the text holds none. */
    toPrivateKey(text: string): string | undefined;
  };
  /** For `doctor`: what is wrong with a token that the forge accepts. */
  judgeToken?(config: ForgeConfig, login: string): Verdict | null;
};
