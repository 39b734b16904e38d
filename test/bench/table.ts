import type { Measure } from "./measure.ts";
import type { Scenario } from "./scenarios.ts";

export interface Row extends Pick<Scenario, "name" | "loops"> {
  /** One for each round. */
  measures: Measure[];
}

/** Medians over the rounds, but the highest memory. Each ratio is taken within its round, so a busy machine slows both its sides. */
export function renderTable(loop: Measure[], rows: Row[]): string {
  const line = ({ name, loops, measures }: Row) => {
    const ratio = median(measures.map(({ seconds }, round) => (loops * (loop[round]?.seconds ?? 0)) / seconds));
    const memory = Math.max(...measures.map(({ mebibytes = 0 }) => mebibytes));
    return [
      name,
      median(measures.map(({ seconds }) => seconds)).toFixed(2),
      ratio ? ratio.toFixed(2) : "",
      memory ? memory.toFixed(0) : "",
      median(measures.map(({ processes }) => processes)),
      [...new Set(measures.map(({ status }) => status))].join(", "),
    ];
  };
  const all: Row[] = loop.length > 0 ? [{ name: "bare loop", loops: 0, measures: loop }, ...rows] : rows;
  const heading = ["Run", "Seconds", "Times as fast as the loop", "Peak MiB", "Processes", "Exit"];
  const rule = heading.map((_, column) => (column === 0 ? "---" : "--:"));
  return [heading, rule, ...all.map(line)].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
