import type { ChildProcessWithoutNullStreams as Child } from "node:child_process";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { type Finished, MAX_STDERR, type ProcessOptions, runProcess, startProcess, supervise } from "./process.ts";
import { isExecutable } from "./programs.ts";

// On Linux, Node starts a program by forking itself, which costs a tenth of what a whole render does. A small shell that
// stays alive does it in a fraction of that.

export type Launch = (file: string, args: readonly string[], cwd: string) => Promise<Finished>;

const SHELL = "/bin/sh";

/**
 * All the shell code there is. A folder, a program and its arguments arrive as data, a line each, and end with an empty
 * line. The reply is the program's stdout, then `MARK:STATUS STDERR` and `MARK.`
 */
const SCRIPT = `
mark=$1
exec 3>&1 2>/dev/null
while IFS= read -r folder; do
  set --
  while IFS= read -r word && [ -n "$word" ]; do set -- "$@" "$word"; done
  cd "$folder" || exit
  complaint=$(exec "$@" 2>&1 >&3 3>&- </dev/null)
  printf '%s:%d %s%s.' "$mark" "$?" "$complaint" "$mark"
done`;

/** Every shell reads such a line back as it was written. */
const PLAIN = /^[ -~]+$/;
/** A shell reads a byte at a time. Past this, forking is quicker. */
const LONGEST_REQUEST = 4096;
/** Above this a status is the shell's own: it could not run the program, or a signal ended it. */
const HIGHEST_STATUS = 125;

/** Runs many short programs as `runProcess` would. Its shells end when the signal aborts. */
export function openLauncher(
  options: Omit<ProcessOptions, "cwd" | "input"> & { readonly signal: AbortSignal },
): Launch {
  const hasShell = process.platform === "linux" && isExecutable(SHELL);
  const mark = randomUUID();
  const idle = new Set<Child>();

  function startShell(): Child {
    const shell = startProcess(SHELL, ["-c", SCRIPT, "sh", mark], { ...options, cwd: "/" });
    return shell.on("exit", () => idle.delete(shell));
  }

  return async (file, args, cwd) => {
    options.signal.throwIfAborted();
    const lines = [cwd, file, ...args];
    const request = `${lines.join("\n")}\n\n`;
    const isPlain = request.length <= LONGEST_REQUEST && lines.every((line) => PLAIN.test(line));
    if (!hasShell || !isPlain || !path.isAbsolute(file)) return runProcess(file, args, { ...options, cwd });

    const [shell = startShell()] = idle;
    idle.delete(shell);
    const finish = supervise(shell, options);
    shell.stdin.write(request);
    const hasReplied = await reply(shell, `${mark}.`).catch((error: unknown) => {
      finish();
      throw error;
    });
    const { passed, stdout } = finish();
    options.signal.throwIfAborted();
    if (passed || !hasReplied) return { end: passed ?? "killed", code: undefined, stdout, stderr: "" };
    idle.add(shell);
    return finishedIn(stdout, mark);
  };
}

/** Whether the shell prints the ending before it dies. */
function reply(shell: Child, ending: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let tail = "";
    const onData = (chunk: Buffer): void => {
      tail = (tail + chunk.subarray(-ending.length).toString("latin1")).slice(-ending.length);
      if (tail === ending) settle(true);
    };
    const onClose = (): void => settle(false);
    const settle = (hasReplied: boolean): void => {
      shell.off("close", onClose).off("error", reject).stdout.off("data", onData);
      resolve(hasReplied);
    };
    shell.on("close", onClose).on("error", reject).stdout.on("data", onData);
  });
}

function finishedIn(output: Buffer, mark: string): Finished {
  const start = output.lastIndexOf(`${mark}:`);
  const trailer = output.subarray(start + mark.length + 1, -mark.length - 1).toString("utf8", 0, MAX_STDERR);
  const status = parseInt(trailer);
  const texts = { stdout: output.subarray(0, start), stderr: trailer.slice(trailer.indexOf(" ") + 1) };
  if (status <= HIGHEST_STATUS) return { end: "exited", code: status, ...texts };
  return { end: status > 128 ? "killed" : "missing", code: undefined, ...texts };
}
