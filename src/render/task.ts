import { type DocumentText, manifestIn } from "../kubernetes/yaml/index.ts";
import { RefusedError } from "../support/errors.ts";
import type { JsonObject } from "../support/json.ts";
import type { Emitted, Part, Source } from "./contract.ts";
import type { Volatility } from "./helm/analysis/features.ts";
import type { Draw } from "./helm/fixed-draws.ts";
import { type InputGroups, isCredentialed } from "./input-groups.ts";
import type { Outcome } from "./run/program.ts";
import type { Task } from "./run/runner.ts";

/** What every task of a source has in common. Unless it is given its inputs, call it once they are all noted. */
export function taskOf(
  { request, notes }: Source,
  stage: string,
  inputs: InputGroups = notes.inputs,
): Pick<Task, "stage" | "subject" | "visibility"> {
  return {
    stage,
    subject: request.application.metadata.name,
    visibility: isCredentialed(inputs) ? "private" : "shared",
  };
}

interface PartOptions {
  /** Throws a Fault for an outcome that holds no objects. */
  readonly interpret: (outcome: Outcome, only?: RegExp) => readonly Emitted[] | Promise<readonly Emitted[]>;
  /** How the same inputs can give another output. */
  readonly volatility?: Partial<Volatility>;
}

/** A part whose objects come from a task. Only a task that runs charts needs to know which draw it is for. */
export function partOf(
  { services: { runner } }: Source,
  task: Task | ((draw: Draw) => Task),
  { interpret, volatility }: PartOptions,
): Part {
  const taskFor = typeof task === "function" ? task : (): Task => task;
  const first = taskFor("first");
  const mayVary = volatility?.isRandom || volatility?.readsClock;
  return {
    key: first.key,
    cost: first.cost,
    render: async (only) => interpret(await runner.run(first), only),
    variants: mayVary ? async () => [await interpret(await runner.runAgain(first, taskFor("greatest")))] : undefined,
    reordered: volatility?.isUnordered ? async () => interpret(await runner.run(taskFor("reversed"))) : undefined,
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
