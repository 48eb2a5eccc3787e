import type { GitRemote, Identity } from "@forgehand/git";
import type { Forge, RepositoryFacts } from "./forge.ts";
import type { MergeRules } from "./merge-rules.ts";

/**
 * What `init` and `doctor` need of a forge. It works without a database, and nothing here retries. Every fault carries a
 * remedy. `repo` is `owner/name`.
 */
export type ForgeSetup = Pick<Forge, "readWebhook"> & {
  /** The product and its version, asked without the token. Throws `forge_untrusted` for a certificate. */
  identify(): Promise<string>;
  /** Throws unless the token is good and allows all that Forgehand does. It writes nothing. */
  checkToken(): Promise<{ login: string; isAdmin: boolean }>;
  hasUser(login: string): Promise<boolean>;
  findRepository(repo: string): Promise<(RepositoryFacts & { git: GitRemote }) | null>;
  /** The logins that issues can be assigned to, which are about those who can assign them. */
  listAssignable(repo: string): Promise<string[]>;
  /** `botCanChange` is null where the branch has rules, and the forge does not say what they allow. */
  findBranch(repo: string, name: string): Promise<{ botCanChange: boolean | null } | null>;
  /** What a pull request from the branch `work` would have to meet. That branch need not exist. */
  readMergeRules(repo: string, base: string, work: string): Promise<MergeRules>;
  botIdentity(repo: string): Promise<Identity>;
  /** The SSH keys of the bot's account that can sign commits, each as in a .pub file. */
  listSigningKeys(): Promise<string[]>;
  /** Leaves one webhook to `target`, with this secret. The token must be that of an administrator of the repository. */
  ensureWebhook(repo: string, hook: { target: string; secret: string }): Promise<"created" | "replaced">;
  /** Has the repository's webhooks deliver something that `readWebhook` reads as this commit. */
  provokeWebhook(repo: string, commit: string): Promise<void>;
  /** Where the API can register an OAuth application. It belongs to the token's account. */
  signIn?: {
    makeToken: string;
    register(callback: string): Promise<{ clientId: string; clientSecret: string; remove: () => Promise<void> }>;
  };
  /** What a person does on this kind of forge, in sentences. */
  howTo: {
    makeToken: string;
    makeAdminToken: string;
    addSigningKey: string;
    grantAccess(repo: string, login: string): string;
    protectBranch(repo: string, branch: string): string;
    addWebhook(repo: string, target: string): string;
    addSignIn(callback: string): string;
    allowWebhooks(target: string): string;
  };
};
