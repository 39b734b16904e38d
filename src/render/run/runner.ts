import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../../model/host.ts";
import { memoize } from "../../support/memo.ts";
import { openCache, type Visibility } from "./cache.ts";
import { createExecutor, type Execute, type Outcome, systemFault } from "./program.ts";
import { createQueue } from "./queue.ts";
import type { Workspace } from "./workspace.ts";

/** Work that needs a process. */
export interface Task {
  readonly key: string;
  /** The tool and the Application, for the progress bar. */
  readonly stage: string;
  readonly subject: string;
  readonly cost: number;
  /** Where its outcome is cached, if anywhere. */
  readonly visibility: Visibility | undefined;
  readonly readsClock?: boolean;
  /** Lays out the files, and runs the programs. */
  perform(execute: Execute): Promise<Outcome>;
}

export interface Runner {
  /** Equal keys share one outcome. Rejects with a NotEvaluatedError if the program could not have its say. */
  run(task: Task): Promise<Outcome>;
  /** A second, independent outcome of a task that has run, to show what is random in the first. */
  runAgain(task: Task, redraw?: Task): Promise<Outcome>;
  close(): Promise<void>;
}

/** Tasks that may lay out their files while all the cores are busy. */
const LOOKAHEAD = 2;
/** Templates seldom print less than whole seconds. */
const CLOCK_TICK_MS = 1010;

export function openRunner(host: Host, workspace: Workspace): Runner {
  const cache = openCache(host);
  const execute = createExecutor(host, workspace);
  const [admit, onCore] = [createQueue(host.concurrency + LOOKAHEAD), createQueue(host.concurrency)];
  const outcomes = new Map<string, Promise<Outcome>>();
  const finishedAt = new Map<string, number>();

  async function obtain(task: Task): Promise<Outcome> {
    // Yesterday's date would differ from the other side's, and from no second render.
    const visibility = task.readsClock ? undefined : task.visibility;
    const cached = visibility && cache.read(task.key, visibility);
    if (cached) return { ok: cached.startsWith("+"), text: cached.slice(1) };
    const outcome = await perform(task).finally(host.observer.task(task.stage, task.subject));
    finishedAt.set(task.key, Date.now());
    if (visibility) cache.write(task.key, visibility, (outcome.ok ? "+" : "-") + outcome.text);
    return outcome;
  }

  async function perform(task: Task): Promise<Outcome> {
    try {
      return await admit(task.cost, () => task.perform((command) => onCore(task.cost, () => execute(command))));
    } catch (error) {
      host.signal.throwIfAborted();
      const { syscall, code } = error as NodeJS.ErrnoException;
      throw syscall
        ? systemFault(`${task.stage} could not be run: ${syscall.split(" ")[0]} gave ${code}`, error)
        : error;
    }
  }

  const run = (task: Task): Promise<Outcome> => memoize(outcomes, task.key, () => obtain(task));
  return {
    run,
    async runAgain(task, redraw = task) {
      await run(task);
      const wait = task.readsClock ? (finishedAt.get(task.key) ?? 0) + CLOCK_TICK_MS - Date.now() : 0;
      if (wait > 0) await sleep(wait, undefined, { signal: host.signal });
      return run({ ...redraw, key: `${task.key} again` });
    },
    close: () => cache.close(),
  };
}
