import { type ForgeConfig, kindOf } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import { type Backoff, type Context, sharedBackoff } from "@forgehand/queue";
import type { Forge, RepositoryAddress, RepositoryFacts } from "./forge.ts";
import { FORGE_KINDS } from "./registry.ts";

export { announceDelivery, type Delivery, watchDeliveries } from "./deliveries.ts";
export * from "./forge.ts";
export * from "./handover.ts";
export * from "./lag.ts";
export * from "./marker.ts";
export * from "./mentions.ts";
export type { ForgeSetup } from "./setup.ts";
export * from "./sort-key.ts";

/** The configured forges, by name. */
export type Forges = (name: string) => Forge & { config: ForgeConfig };

export const openForge = (config: ForgeConfig, caFile: string | null, backoff: Backoff) =>
  kindOf(FORGE_KINDS, config).open(config, caFile, backoff);

export const openForgeSetup = (config: ForgeConfig, caFile: string | null) =>
  kindOf(FORGE_KINDS, config).openSetup(config, caFile, FORGE_KINDS);

export async function openForges(context: Pick<Context, "config" | "db" | "log">): Promise<Forges> {
  const { forges, caFile } = context.config;
  const opened = new Map<string, ReturnType<Forges>>();
  for (const [name, config] of forges)
    opened.set(name, { ...(await openForge(config, caFile, sharedBackoff(context, "forge", name))), config });
  return (name) => {
    const forge = opened.get(name);
    if (!forge) throw new Fault("bad_config", `The configuration has no forge called "${name}".`);
    return forge;
  };
}

/** A repository as it is now. Git does not know its id, so ask this for the name before each fetch or push. */
export async function locate(forge: Forge, repository: RepositoryAddress): Promise<RepositoryFacts> {
  const facts = await forge.findRepositoryById(repository);
  if (facts) return facts;
  throw new Fault("repository_unusable", `The bot can no longer see the repository ${repository.fullName}.`, {
    remedy: "Give its account write access there, or remove the project from the configuration.",
  });
}
