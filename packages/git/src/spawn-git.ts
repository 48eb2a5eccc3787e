import { execFile, type ExecFileException } from "node:child_process";
import { Fault } from "@forgehand/shared/fault";

export type GitOptions = { env?: Record<string, string>; input?: Uint8Array; signal?: AbortSignal };
/** `systemError`: it failed for a reason of the machine's, such as a signal or a full disk, and not of its input. */
export type GitResult = { ok: boolean; systemError: boolean; stdout: string; stderr: string };

export const GIT_DEADLINE_MS = 15 * 60_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const SYSTEM_ERROR =
  /No space left|quota exceeded|Input\/output error|Read-only file system|Permission denied|Too many open files|Cannot allocate|[Oo]ut of memory|temporarily unavailable|not a git repository/;
/** Git gets nothing else of this process's environment. */
const INHERITED = ["PATH", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"];

export function gitEnvironment(gitDir: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    GIT_DIR: gitDir,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
  };
}

/** What follows any `-c NAME=VALUE` and `-C FOLDER`. */
export const subcommandOf = ([first = "", ...rest]: string[]): string =>
  first === "-c" || first === "-C" ? subcommandOf(rest.slice(1)) : first;

/**
 * These commands hold every path in memory before they print one, and a few trees that hold each other many times over
 * have billions. A raw listing needs no room for the files' contents.
 */
export function memoryCapMib(args: string[]): number | null {
  if (!["diff-tree", "diff", "read-tree", "merge-recursive"].includes(subcommandOf(args))) return null;
  return args.includes("--raw") ? 256 : 1_024;
}

function commandFor(args: string[]): [string, string[]] {
  const capMib = memoryCapMib(args);
  if (capMib === null) return ["git", args];
  return ["/bin/sh", ["-c", `ulimit -d ${capMib * 1_024} 2>/dev/null; exec git "$@"`, "git", ...args]];
}

type Finished = { error: ExecFileException | null; stdout: Buffer; stderr: string };

/** Runs git to its end, free of the machine's git configuration. */
export function execGit(gitDir: string, args: string[], options: GitOptions, maxBuffer: number): Promise<Finished> {
  const env = { ...gitEnvironment(gitDir), ...options.env };
  const settings = { env, timeout: GIT_DEADLINE_MS, maxBuffer, signal: options.signal, encoding: "buffer" } as const;
  return new Promise((resolve) => {
    const child = execFile(...commandFor(args), settings, (error, stdout, stderr) =>
      resolve({ error, stdout, stderr: stderr.toString() || (error?.message ?? "") }),
    );
    // Git may exit without reading its input, and its exit code already says so.
    child.stdin?.on("error", () => {}).end(options.input);
  });
}

export async function spawnGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { error, stdout, stderr } = await execGit(gitDir, args, options, MAX_OUTPUT_BYTES);
  options.signal?.throwIfAborted();
  if (error?.code === "ENOENT") throw new Fault("git_missing", "git is not on PATH.", { remedy: "Install it." });
  const systemError = !!error && (typeof error.code !== "number" || SYSTEM_ERROR.test(stderr));
  return { ok: !error, systemError, stdout: stdout.toString(), stderr };
}
