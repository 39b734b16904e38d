// Finds the values that a chart's values.schema.json refuses, from Helm's error.

import type { Preparation } from "../model/rendering.ts";
import type { FieldPath } from "../support/json.ts";
import { type CandidateLines, tracedLineAt } from "./lines.ts";
import { readSourceFile } from "./outline/file.ts";
import { nodeAt } from "./outline/node.ts";
import type { TracedSide } from "./side.ts";
import type { TracedOwner } from "./tracers/tracer.ts";

const SCHEMA_ERROR = "values don't meet the specifications of the schema";
/** As in `- at '/server': additional properties 'port' not allowed`. A chart's name stands before its first complaint. */
const HELM_4_COMPLAINT = /(?:(\S+): )?- at '([^']*)': (?:additional properties '([^']+)')?/g;
/** As in `- server: Additional property port is not allowed`. */
const OLDER_COMPLAINT = /(?:(\S+): )?- (?:\(root\)|([\w.-]+)): (?:Additional property (\S+))?/g;

/** The lines that set the refused keys, in the layers that win first. */
export async function* refusedValues(
  message: string,
  { side, preparation, owner }: { side: TracedSide; preparation: Preparation; owner: TracedOwner | undefined },
): CandidateLines {
  for (const path of refusedPaths(message)) {
    for (const { helmValues, specPath } of preparation.sources) {
      for (const { file, type, specPath: inSource = [] } of (await helmValues?.layers())?.toReversed() ?? []) {
        if (file !== undefined) {
          const node = nodeAt((await readSourceFile(side.instance.snapshot, file))?.documents[0], ...path);
          if (node) yield tracedLineAt(side, file, node.line);
        } else if (type === "inline") {
          const node = nodeAt(owner?.outline, ...specPath, ...inSource, ...path);
          if (node) yield owner?.trace(node);
        }
      }
    }
  }
}

/** Each path as it stands, and under its chart's name, since that chart may be a subchart. */
function refusedPaths(message: string): FieldPath[] {
  if (!message.includes(SCHEMA_ERROR)) return [];
  const complaints = [
    { pattern: HELM_4_COMPLAINT, separator: "/" },
    { pattern: OLDER_COMPLAINT, separator: "." },
  ];
  let chart = "";
  return complaints.flatMap(({ pattern, separator }) =>
    [...message.matchAll(pattern)].flatMap(([, name, place = "", extra]) => {
      chart = name ?? chart;
      const steps = [...place.split(separator), extra ?? ""].filter(Boolean);
      const path = steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
      return path.length > 0 ? [[chart, ...path], path] : [];
    }),
  );
}
