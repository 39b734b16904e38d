import { type DocumentText, manifestIn } from "../kubernetes/yaml/index.ts";
import { RefusedError } from "../model/errors.ts";
import type { JsonObject } from "../model/json.ts";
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

interface PartOptions {
  /** Throws a Fault for an outcome that holds no objects. */
  readonly interpret: (outcome: Outcome, only?: RegExp) => readonly Emitted[] | Promise<readonly Emitted[]>;
  readonly mayVary?: boolean;
  /** What to run for the second render, if not the task itself. */
  readonly redraw?: Task;
}

/** A part whose objects come from a task. */
export function partOf(
  { services: { runner } }: Source,
  task: Task,
  { interpret, mayVary, redraw }: PartOptions,
): Part {
  return {
    key: task.key,
    cost: task.cost,
    render: async (only) => interpret(await runner.run(task), only),
    variants: mayVary ? async () => [await interpret(await runner.runAgain(task, redraw))] : undefined,
  };
}

/** Runs a parser on a program's output. Its lines are in no file, so a refusal gives none. */
export function parsingOutput<T>(program: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    throw new RefusedError(`in the output of ${program}: ${error.message.replace(/ at line \d+/, "")}`);
  }
}

/** The object of one document in a YAML stream, unless it is empty or is not wanted. */
export function objectsInDocument(document: DocumentText, only: RegExp | undefined): JsonObject[] {
  return only && document.text.search(only) === -1 ? [] : manifestIn(document).map(({ object }) => object);
}
