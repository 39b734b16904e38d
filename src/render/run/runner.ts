import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../../model/host.ts";
import { memoize } from "../../support/memo.ts";
import { openCache, type Visibility } from "./cache.ts";
import type { PieceStore } from "./pieces.ts";
import { createExecutor, type Execute, type ProgramResult, systemFault } from "./program.ts";
import { createQueue } from "./queue.ts";
import { storedResultsIn } from "./stored-results.ts";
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
  /** Writes the files, and runs the programs. */
  perform(execute: Execute): Promise<ProgramResult>;
}

export interface Runner {
  /** Tasks with equal keys run once. Rejects with a NotEvaluatedError if the program could not run to its end. */
  run(task: Task): Promise<ProgramResult>;
  /** A second, independent outcome of a task that has run, to show what is random in the first. */
  runAgain(task: Task, secondTask?: Task): Promise<ProgramResult>;
  close(): Promise<void>;
}

/** How many more tasks may write their files while all the cores are busy. */
const LOOKAHEAD = 2;
/** The wait before rendering again a template that reads the clock, so that its seconds differ. */
const CLOCK_TICK_MS = 1010;

export function openRunner(host: Host, workspace: Workspace): Runner {
  const cache = openCache(host);
  const pieces: PieceStore = new Map();
  const stored = storedResultsIn(cache, pieces);
  const execute = createExecutor(host, workspace, pieces);
  const [admit, onCore] = [createQueue(host.concurrency + LOOKAHEAD), createQueue(host.concurrency)];
  const outcomes = new Map<string, Promise<ProgramResult>>();
  const finishedAt = new Map<string, number>();

  async function obtain(task: Task): Promise<ProgramResult> {
    // Output that depends on the clock is not cached: an old timestamp would show as a change against the other side.
    const visibility = task.readsClock ? undefined : task.visibility;
    const cached = (): ProgramResult | undefined => visibility && stored.read(task.key, visibility);
    const found = cached();
    if (found) return found;
    const outcome = await perform(task, cached).finally(host.observer.task(task.stage, task.subject));
    finishedAt.set(task.key, Date.now());
    if (visibility) stored.write(task.key, visibility, outcome);
    return outcome;
  }

  /** Looks in the cache again when the task's turn comes, since the Action may have restored it meanwhile. */
  async function perform(task: Task, cached: () => ProgramResult | undefined): Promise<ProgramResult> {
    try {
      return await admit(
        task.cost,
        async () => cached() ?? task.perform((command) => onCore(task.cost, () => execute(command))),
      );
    } catch (error) {
      host.signal.throwIfAborted();
      const { syscall, code } = error as NodeJS.ErrnoException;
      throw syscall
        ? systemFault(`${task.stage} could not be run: ${syscall.split(" ")[0]} gave ${code}`, error)
        : error;
    }
  }

  const run = (task: Task): Promise<ProgramResult> => memoize(outcomes, task.key, () => obtain(task));
  return {
    run,
    async runAgain(task, secondTask = task) {
      await run(task);
      const wait = task.readsClock ? (finishedAt.get(task.key) ?? 0) + CLOCK_TICK_MS - Date.now() : 0;
      if (wait > 0) await sleep(wait, undefined, { signal: host.signal });
      return run({ ...secondTask, key: `${task.key} again` });
    },
    close: () => cache.close(),
  };
}
