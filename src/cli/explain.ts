import { explainField } from "../commands/explain-field.ts";
import { explainFile } from "../commands/explain-file.ts";
import { fieldExplanationLines, fileExplanationLines } from "../report/explanation.ts";
import { UsageError } from "../support/errors.ts";
import type { RefFlags } from "./flags.ts";
import { formatted } from "./plain-result.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

export async function run(
  flags: RefFlags & { readonly file?: string },
  terminal: Terminal,
  operands: string[],
): Promise<void> {
  const { ref, file, format } = flags;
  if (file !== undefined && operands.length === 0) {
    const result = await withOptions(flags, terminal, (options) => explainFile({ ...options, ref, file }));
    return printAndSetStatus(terminal, formatted(result, format, fileExplanationLines));
  }
  const [application, object, field] = operands;
  if (file !== undefined || !application || !object || !field)
    throw new UsageError(
      "Give either --file PATH, or APP KIND/NAME FIELD, as in `wetdiff explain shop Deployment/web spec.replicas`.",
    );
  const result = await withOptions(flags, terminal, (options) =>
    explainField({ ...options, ref, application, object, field }),
  );
  printAndSetStatus(terminal, formatted(result, format, fieldExplanationLines));
}
