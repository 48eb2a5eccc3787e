import { followChatRenames } from "@forgehand/db";
import type { Context, GatewayAccess, Started } from "@forgehand/queue";
import { createServer, type Front } from "./http-server.ts";
import { loadService, type ServiceName } from "./services.ts";

type Needs = Omit<Context, "config"> &
  GatewayAccess & {
    front: Front;
    /** Waits for a part to close, but not for ever, and never throws. */
    finish: (close: () => Promise<unknown>) => Promise<void>;
  };

/** Runs a process's services. Each configuration gets services and routes of its own, behind the same port and queues. */
export function hostServices(names: readonly ServiceName[], { front, finish, ...shared }: Needs) {
  const running = new Map<ServiceName, Started>();

  async function stop(isMeant: (started: Started) => boolean): Promise<void> {
    for (const [name, started] of [...running].reverse()) {
      if (!isMeant(started)) continue;
      running.delete(name);
      if (started.stop) await finish(started.stop);
    }
  }

  async function start(config: Context["config"]): Promise<void> {
    const contextOf = (service: ServiceName) => ({ ...shared, config, log: shared.log.child({ service }) });
    // These come first, so that one that refuses the configuration does so before another has acted on it.
    for (const [name, started] of running) await started.follow?.(contextOf(name));
    await stop(({ follow }) => !follow);
    await followChatRenames(shared.db, config);

    const app = createServer({ ...shared, config });
    for (const name of new Set(names)) {
      if (name === "gateway") continue;
      const started = running.get(name) ?? (await (await loadService[name]())(contextOf(name)));
      running.set(name, started);
      if (started.routes) await app.register(started.routes);
    }
    await front.serve(app);
  }

  return { start, stop: () => stop(() => true) };
}
