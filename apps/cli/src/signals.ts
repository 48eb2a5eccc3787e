/** npm passes Ctrl-C on to a process that the terminal has already sent it to. That is not a second request. */
const ECHO_MS = 1_000;

/** Takes over SIGHUP. The function says whether one has come since it was last called. */
export function watchHangUps(): () => boolean {
  let count = 0;
  process.on("SIGHUP", () => count++);
  return () => {
    const hasCome = count > 0;
    count = 0;
    return hasCome;
  };
}

/** Aborts at the first SIGINT, SIGTERM or other. A later one ends the process at once, which loses nothing. */
export function shutdownSignal(...others: NodeJS.Signals[]): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of ["SIGINT", "SIGTERM", ...others]) {
    process.on(name, () => {
      firstAt ||= Date.now();
      if (Date.now() - firstAt > ECHO_MS) process.exit(1);
      controller.abort();
    });
  }
  return controller.signal;
}
