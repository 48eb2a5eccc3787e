import { requireProject } from "@forgehand/db";
import { type Committer, identityOf } from "@forgehand/git";
import type { Job } from "./job.ts";

export async function committerOf({ context, repository, remote }: Job): Promise<Committer> {
  const { commits } = requireProject(context.config, repository);
  return { ...(await identityOf(commits, () => remote.botIdentity())), key: commits.signingKeyFile };
}
