// Runs `helm template`, on files that give the same output as the chart's own for less work.

import type { Input, Layout } from "../inputs.ts";
import type { Execute, ProgramResult } from "../run/program.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Bundle } from "./bundle.ts";
import { crdPlaceholdersOf } from "./crd-files.ts";
import { WORKSPACE_VALUES_FOLDER } from "./flags.ts";
import { withFilesShared, withOwnCallsRestored } from "./shared-files.ts";

export interface TemplateCommand {
  readonly program: string;
  readonly flags: readonly string[];
  readonly valueFiles: readonly Input[];
  /** All that gives the chart values: those files, and the text of any parameters. */
  readonly valueInputs: readonly Input[];
  readonly workspace: Workspace;
}

/** `files` are the bundle's, or the rewritten ones that `variant` names. */
type RunTemplate = (files: Layout, variant: string, execute: Execute) => Promise<ProgramResult>;

export function templateRunner(bundle: Bundle, command: TemplateCommand): RunTemplate {
  const { program, flags, valueFiles, valueInputs, workspace } = command;

  const run: RunTemplate = async (given, variant, execute) => {
    const files = bundle.readsFiles ? await withFilesShared(given) : given;
    const name = files === bundle.layout ? "" : `-${variant}${files === given ? "" : "-shared"}`;
    const [cwd] = await Promise.all([
      workspace.write(`chart-${bundle.digest}${name}`, files),
      workspace.write(WORKSPACE_VALUES_FOLDER, new Map(valueFiles.map((file) => [file.id, file]))),
    ]);
    const result = await execute({ program, args: ["template", ".", ...flags], cwd });
    return result.ok ? result : { ...result, text: withOwnCallsRestored(result.text) };
  };

  return async (files, variant, execute) => {
    const placeholders = await crdPlaceholdersOf(bundle);
    const withPlaceholders = await placeholders.putIn(files, valueInputs);
    const result =
      withPlaceholders && (await run(withPlaceholders, `${variant}-${bundle.crdAccess}-placeholders`, execute));
    if (result?.ok) return result;
    if (result) placeholders.noteFailure(result.text);
    return run(files, variant, execute);
  };
}
