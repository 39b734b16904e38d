import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Environment } from "../model/host.ts";
import { watchMemory } from "./memory-limit.ts";
import { findProgram } from "./programs.ts";

export interface StartOptions {
  readonly cwd?: string;
  /** The child's whole environment. */
  readonly env: Environment;
  readonly signal?: AbortSignal;
  /** What ends it on an abort or past a limit. Default: SIGKILL. */
  readonly killSignal?: NodeJS.Signals;
}

export interface ProcessOptions extends StartOptions {
  readonly input?: string | Buffer;
  readonly timeoutMs?: number;
  /** Of stdout. */
  readonly maxBytes?: number;
  /** In bytes, with the programs that it starts. */
  readonly maxMemory?: number;
}

export interface Finished {
  /** `missing`: no such program. `killed`: by a signal that was not ours. */
  readonly end: "exited" | "missing" | "timeout" | "overflow" | "memory" | "killed";
  /** Undefined unless it exited by itself. */
  readonly code: number | undefined;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export const MAX_STDERR = 1 << 20;
const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** Runs a program to its end, never through a shell. Rejects only when the run is aborted or the system refuses. */
export function runProcess(file: string, args: readonly string[], options: ProcessOptions): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const program = findProgram(file, options.env);
    if (!program) return resolve({ end: "missing", code: undefined, stdout: Buffer.alloc(0), stderr: "" });
    const child = startProcess(program, args, options);
    const finish = supervise(child, options);
    let [isMissing, stderr] = [false, ""];
    child.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOENT") isMissing = true;
      else reject(error);
    });
    child.on("close", (code) => {
      const { passed, stdout } = finish();
      if (options.signal?.aborted) return reject(options.signal.reason as Error);
      const end = passed ?? (isMissing ? "missing" : code === null ? "killed" : "exited");
      resolve({ end, code: end === "exited" ? (code ?? undefined) : undefined, stdout, stderr });
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (stderr.length < MAX_STDERR) stderr += text;
    });
    child.stdin.end(options.input);
  });
}

/** Collects a child's stdout, and kills its group past a limit. Gives the function that ends the watch. */
export function supervise(
  child: ChildProcessWithoutNullStreams,
  { timeoutMs, maxBytes = Infinity, maxMemory, killSignal }: ProcessOptions,
): () => { passed: Finished["end"] | undefined; stdout: Buffer } {
  const chunks: Buffer[] = [];
  let size = 0;
  let passed: Finished["end"] | undefined;
  const stop = (limit: Finished["end"]): void => {
    passed ??= limit;
    killGroup(child, killSignal);
  };
  const take = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > maxBytes) stop("overflow");
    else chunks.push(chunk);
  };
  const timer = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs, "timeout");
  const unwatch = child.pid && maxMemory ? watchMemory(child.pid, maxMemory, () => stop("memory")) : undefined;
  child.stdout.on("data", take);
  return () => {
    clearTimeout(timer);
    unwatch?.();
    child.stdout.off("data", take);
    return { passed, stdout: Buffer.concat(chunks) };
  };
}

/** Starts a program in a process group of its own, so that an abort also ends what it starts. */
export function startProcess(
  file: string,
  args: readonly string[],
  options: StartOptions,
): ChildProcessWithoutNullStreams {
  const { cwd, env, signal } = options;
  signal?.throwIfAborted();
  const program = findProgram(file, env);
  if (!program) throw new Error(`${file} is not on PATH.`);
  const child = spawn(program, args, { cwd, env, detached: HAS_PROCESS_GROUPS, windowsHide: true });
  const kill = (): void => killGroup(child, options.killSignal);
  signal?.addEventListener("abort", kill);
  child.on("close", () => signal?.removeEventListener("abort", kill));
  // A child that exits without reading its input is judged by its exit status.
  child.stdin.on("error", () => {});
  return child;
}

function killGroup(child: ChildProcessWithoutNullStreams, signal: NodeJS.Signals = "SIGKILL"): void {
  if (child.pid === undefined) return;
  try {
    process.kill(HAS_PROCESS_GROUPS ? -child.pid : child.pid, signal);
  } catch {
    // It has already ended.
  }
  // What has left the group, and on Windows any grandchild, could hold these open for ever.
  child.stdout.destroy();
  child.stderr.destroy();
}
