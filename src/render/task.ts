import { type Manifest, parseManifests } from "../kubernetes/yaml/index.ts";
import { RefusedError } from "../model/errors.ts";
import type { Emitted, Part, Source } from "./contract.ts";
import { type InputGroups, isCredentialed } from "./input-groups.ts";
import type { Outcome } from "./run/program.ts";
import type { Task } from "./run/runner.ts";

/** What every task of a source has in common. Unless it is given its inputs, call it once they are all noted. */
export function taskOf(
  { request, notes }: Source,
  stage: string,
  inputs: InputGroups = notes.inputs,
): Pick<Task, "stage" | "subject" | "shelf"> {
  return { stage, subject: request.application.metadata.name, shelf: isCredentialed(inputs) ? "private" : "shared" };
}

/** A part whose objects come from a task. `interpret` throws a Fault for an outcome that holds none. */
export function partOf(
  { services: { runner } }: Source,
  task: Task,
  { interpret, mayVary }: { interpret: (outcome: Outcome) => readonly Emitted[]; mayVary?: boolean },
): Part {
  return {
    key: task.key,
    cost: task.cost,
    render: async () => interpret(await runner.run(task)),
    variants: mayVary ? async () => [interpret(await runner.runAgain(task))] : undefined,
  };
}

/** The lines of a program's output are in no file, so a refusal points nowhere. */
export function parseOutput(program: string, output: string): Manifest[] {
  try {
    return parseManifests(output);
  } catch (error) {
    throw error instanceof RefusedError ? new RefusedError(`in the output of ${program}: ${error.message}`) : error;
  }
}
