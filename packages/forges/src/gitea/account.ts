import type { z } from "zod";
import type { Identity } from "@forgehand/git";
import { shortened } from "../answers.ts";
import { user } from "../shapes.ts";
import type { GiteaApi } from "./api.ts";

const account = user.extend({ full_name: shortened(200).catch(""), email: shortened(400).catch("") });

/** The account's primary address, since Gitea verifies an SSH signature only with an activated one. It is asked for once. */
export function accountReader(api: GiteaApi): () => Promise<{ login: string; identity: Identity }> {
  let known: z.infer<typeof account> | undefined;
  return async () => {
    const { login, full_name, email } = (known ??= await api.get("/user", account));
    return { login, identity: { name: full_name.trim() || login, email } };
  };
}
