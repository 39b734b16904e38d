import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Environment, Host } from "../../model/host.ts";
import { NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { MAX_RENDER_BYTES, MAX_RENDER_MEMORY, MAX_RENDER_MS } from "../../support/limits.ts";
import { once } from "../../support/memo.ts";
import { inheritedEnvironment } from "../../system/environment.ts";
import { openLauncher } from "../../system/launcher.ts";
import { type Finished, runProcess } from "../../system/process.ts";
import { limitFault, shorten } from "../faults.ts";
import { type Piece, piecesOf, type PieceStore, textOfPieces } from "./pieces.ts";
import type { Workspace } from "./workspace.ts";

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly variables?: Environment;
}

/** The result of a program that exited by itself: its stdout if it succeeded, or else its stderr. */
export interface ProgramResult {
  readonly ok: boolean;
  readonly text: string;
  /** Set when stdout has a large document: the same text, in pieces. */
  readonly pieces?: readonly Piece[];
}

export type Execute = (command: Command) => Promise<ProgramResult>;

/** The workspace folder for what programs write for themselves. */
export const HOME_FOLDER = "home";

/** The most for GOMEMLIMIT, near which Go's garbage collector runs more often. */
const MAX_GO_HEAP_BYTES = 512 * 2 ** 20;
const OWN_FOLDERS = ["HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "TMPDIR", "TEMP", "TMP"];
/** The shell's status for a command that it cannot find, and for one that was killed. */
const [NOT_FOUND, KILLED] = [127, 137];
const OUT_OF_RESOURCES =
  /no space left on device|disk quota exceeded|too many open files|cannot allocate memory|resource temporarily unavailable|out of memory|failed to create new OS thread|signal: (?:killed|terminated)/i;

/** Runs renderers with an environment of their own, within the limits on time, output and memory. */
export function createExecutor(host: Host, workspace: Workspace, store: PieceStore): Execute {
  const limits = { timeoutMs: MAX_RENDER_MS, maxBytes: MAX_RENDER_BYTES, maxMemory: MAX_RENDER_MEMORY };
  const options = once(() => ({
    ...limits,
    signal: host.signal,
    env: environmentOf(host, workspace.folder(HOME_FOLDER)),
  }));
  const launcher = once(() => openLauncher(options()));
  return async ({ program, args, cwd, variables }) => {
    const name = path.basename(program);
    if ([...args, ...Object.entries(variables ?? {}).flat()].some((text) => text?.includes("\0"))) {
      throw new RefusedError(`an argument for ${name} holds a NUL character`);
    }
    const finished = await (variables
      ? runProcess(program, args, { ...options(), cwd, env: { ...options().env, ...variables } })
      : launcher()(program, args, cwd));
    if (finished.code === 0) return outputOf(finished.stdout, store);
    return failureOf(name, { ...finished, stderr: workspace.hide(finished.stderr) });
  };
}

export function systemFault(message: string, cause?: unknown): NotEvaluatedError {
  const remedy = "Run again, with more memory or disk space, or with a lower --concurrency.";
  return new NotEvaluatedError(message, { reason: "system", remedy, cause });
}

function outputOf(stdout: Buffer, store: PieceStore): ProgramResult {
  const pieces = piecesOf(stdout, store);
  return pieces ? { ok: true, text: textOfPieces(pieces), pieces } : { ok: true, text: stdout.toString() };
}

function failureOf(name: string, { end, code, stderr }: Finished): ProgramResult {
  if (end === "timeout") throw limitFault(`${name} passed the limit of ${MAX_RENDER_MS / 1000} seconds`);
  if (end === "overflow") throw limitFault(`${name} passed the limit of ${MAX_RENDER_BYTES / 2 ** 20} MiB of output`);
  if (end === "memory") throw limitFault(`${name} passed the limit of ${MAX_RENDER_MEMORY / 2 ** 20} MiB of memory`);
  if (end === "killed" || code === KILLED) throw systemFault(`${name} was killed`);
  if (end === "missing" || code === NOT_FOUND) {
    const remedy = "Install the program, and put it on PATH.";
    throw new NotEvaluatedError(shorten(stderr) || `${name} was not found`, { reason: "binary", remedy });
  }
  const shortage = OUT_OF_RESOURCES.exec(stderr)?.[0];
  if (shortage) throw systemFault(`${name} failed: ${shortage}`);
  return { ok: false, text: stderr || `${name} exited with status ${code}` };
}

function environmentOf(host: Host, home: string): Environment {
  fs.mkdirSync(home, { recursive: true });
  const memory = Math.min(process.constrainedMemory() || Infinity, os.totalmem());
  return {
    // A version manager's shim needs the real home to find its program. Helm is kept out of it below.
    ...inheritedEnvironment(host.env, ["HOME", "USERPROFILE", "LOCALAPPDATA"]),
    ...Object.fromEntries(OWN_FOLDERS.map((name) => [name, home])),
    // A kustomization can move Helm's home into the repository. This keeps it from bringing plugins along.
    HELM_PLUGINS: path.join(home, "plugins"),
    KUBECONFIG: path.join(home, "no-cluster"),
    // We fetch remote bases ourselves. Should kustomize find one that we missed, it cannot clone it.
    GIT_ALLOW_PROTOCOL: "none",
    TZ: "UTC",
    // Helm links kubectl, which at each start loads its help texts in this language. English takes a quarter of a render,
    // and this catalogue is nearly empty. No system has such a locale, so all messages stay English.
    LANG: "zh_TW.none",
    // A renderer lives for milliseconds and has a core to itself at best, so Go's threads only cost time, and its
    // collector should wait until about 30 MB. Past that, reusing memory is cheaper than touching new pages.
    GOGC: "700",
    GOMEMLIMIT: String(Math.floor(Math.min(MAX_GO_HEAP_BYTES, memory / (2 * host.concurrency)))),
    GOMAXPROCS: "1",
  };
}
