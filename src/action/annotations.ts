import { error, notice, warning } from "@actions/core";
import type { Annotation } from "../github/check-run.ts";
import { groupBy } from "../support/memo.ts";

const COMMANDS = { error, warning, notice };

/** The runner shows ten commands of each level in a step. One is left for the verdict, or for a failure to publish. */
const COMMANDS_PER_LEVEL = 9;

/** Annotates by workflow commands, which need no permission. The toolkit escapes their text. */
export function annotateByCommands(annotations: readonly Annotation[]): void {
  for (const [severity, ofLevel] of groupBy(annotations, ({ severity }) => severity)) {
    for (const { message, title, file, line } of ofLevel.slice(0, COMMANDS_PER_LEVEL)) {
      COMMANDS[severity](message, { title, file, startLine: line });
    }
  }
}
