import { followChatRenames } from "@forgehand/db";
import type { Context, GatewayAccess, Started } from "@forgehand/queue";
import type { FastifyPluginAsync } from "fastify";
import { loadService } from "./services.ts";

type Needs = Omit<Context, "config"> &
  GatewayAccess & {
    /** Waits for a part to close, but not for ever, and never throws. */
    finish: (close: () => Promise<unknown>) => Promise<void>;
  };

/** Runs a process's services. Each configuration gets services and routes of its own, behind the same port and queues. */
export function hostServices(names: readonly string[], { finish, ...shared }: Needs) {
  const running = new Map<string, Started>();

  async function stop(isMeant: (started: Started) => boolean): Promise<void> {
    for (const [name, started] of [...running].reverse()) {
      if (!isMeant(started)) continue;
      running.delete(name);
      if (started.stop) await finish(started.stop);
    }
  }

  /** Gives the services' routes. */
  async function start(config: Context["config"]): Promise<FastifyPluginAsync[]> {
    const contextOf = (service: string) => ({ ...shared, config, log: shared.log.child({ service }) });
    // These come first, so that one that refuses the configuration does so before another has acted on it.
    for (const [name, started] of running) await started.follow?.(contextOf(name));
    await stop(({ follow }) => !follow);
    await followChatRenames(shared.db, config);

    for (const [name, load] of Object.entries(loadService)) {
      if (names.includes(name) && !running.has(name)) running.set(name, await (await load())(contextOf(name)));
    }
    return [...running.values()].flatMap(({ routes }) => routes ?? []);
  }

  return { start, stop: () => stop(() => true) };
}
