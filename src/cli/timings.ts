import type { Observer } from "../model/host.ts";
import { printable } from "../report/printable.ts";
import { groupBy, memoize } from "../support/memo.ts";

interface Task {
  readonly stage: string;
  readonly subject: string;
  readonly start: number;
  readonly end: number;
}

/** Records the run's work, and prints where the time went when it ends. */
export function openTimings(stream: NodeJS.WriteStream): Observer & { close(): void } {
  const tasks: Task[] = [];
  const reasons = new Map<string, string>();
  return {
    task(stage, subject) {
      const start = performance.now();
      return () => void tasks.push({ stage, subject, start, end: performance.now() });
    },
    rendered: (application, reason) => void memoize(reasons, application, () => `  ${application}: ${reason}`),
    close() {
      const stages = [...groupBy(tasks, ({ stage }) => stage)].map(
        ([stage, own]) => `  ${stage.padEnd(12)} ${String(own.length).padStart(6)} ${milliseconds(span(own))}`,
      );
      const lines = [
        `Timings: ${milliseconds(performance.now()).trim()} in all. Stages overlap.`,
        `  ${"stage".padEnd(12)} ${"tasks".padStart(6)} ${"time".padStart(9)}`,
        ...stages,
        ...(reasons.size > 0 ? ["Rendered, or read from the cache:", ...[...reasons.values()].sort()] : []),
      ];
      stream.write(`${printable(lines.join("\n"))}\n`);
    },
  };
}

/** The time during which any of the tasks was under way. */
function span(tasks: readonly Task[]): number {
  let [total, reached] = [0, 0];
  for (const { start, end } of tasks.toSorted((a, b) => a.start - b.start)) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

function milliseconds(time: number): string {
  return `${Math.round(time)} ms`.padStart(9);
}
