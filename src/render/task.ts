import { type DocumentText, manifestIn, splitDocuments } from "../kubernetes/yaml/index.ts";
import { RefusedError } from "../support/errors.ts";
import type { JsonObject } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import type { RenderUnit, Source, ToolObject } from "./contract.ts";
import type { Volatility } from "./helm/analysis/features.ts";
import type { RenderVariant } from "./helm/deterministic-functions.ts";
import { type InputGroups, isCredentialed } from "./input-groups.ts";
import { LARGE_DOCUMENT_BYTES, type Piece } from "./run/pieces.ts";
import type { ProgramResult } from "./run/program.ts";
import type { Task } from "./run/runner.ts";

const documents = new WeakMap<Piece | ProgramResult, DocumentText[]>();
const searches = new WeakMap<DocumentText, WeakMap<RegExp, boolean>>();
const objects = new WeakMap<DocumentText, JsonObject[]>();

/** The fields that all tasks of a source share. Without `inputs`, call it only after the inputs are all recorded. */
export function taskOf(
  { request, reads }: Source,
  stage: string,
  inputs: InputGroups = reads.inputs,
): Pick<Task, "stage" | "subject" | "visibility"> {
  return {
    stage,
    subject: request.application.metadata.name,
    visibility: isCredentialed(inputs) ? "private" : "shared",
  };
}

/** The source, for a further render of it. What that reads is not recorded among the source's own inputs. */
export function forFurtherRender(source: Source): Source {
  return { ...source, reads: { ...source.reads, inputs: [...source.reads.inputs], neededSettings: [] } };
}

interface UnitOptions {
  /** Parses the program's output into objects. Throws a Fault if the program failed. */
  readonly interpret: (outcome: ProgramResult, only?: RegExp) => readonly ToolObject[] | Promise<readonly ToolObject[]>;
  /** How the same inputs can give another output. */
  readonly volatility?: Partial<Volatility>;
  /** The same render, made to fail if it reaches anything that can vary. If it succeeds, no other is needed. */
  readonly guarded?: Task;
}

/** A unit that is rendered by running a task. A task that renders charts is built anew for each variant. */
export function unitOf(
  { services: { runner } }: Source,
  task: Task | ((variant: RenderVariant) => Task),
  { interpret, volatility, guarded }: UnitOptions,
): RenderUnit {
  const taskFor = typeof task === "function" ? task : (): Task => task;
  const first = taskFor("first");
  const variesByChance = volatility?.isRandom || volatility?.readsClock;
  const onlyResult = async (): Promise<ProgramResult | undefined> => {
    const result = guarded && (await runner.run(guarded));
    return result?.ok ? result : undefined;
  };
  const variants: RenderUnit["variants"] = async () =>
    (await onlyResult()) ? [] : [await interpret(await runner.runAgain(first, taskFor("greatest")))];
  const reordered: RenderUnit["reordered"] = async () =>
    (await onlyResult()) ? [] : interpret(await runner.run(taskFor("reversed")));
  return {
    key: first.key,
    cost: first.cost,
    render: async (only) => interpret((await onlyResult()) ?? (await runner.run(first)), only),
    variants: variesByChance ? variants : undefined,
    reordered: volatility?.isUnordered ? reordered : undefined,
  };
}

/** The YAML documents that a program printed. Their line numbers mean nothing. */
export function documentsOf(result: ProgramResult): DocumentText[] {
  return (result.pieces ?? [result]).flatMap((part) => memoize(documents, part, () => splitDocuments(part.text)));
}

/** Runs a parser on a program's output. Line numbers are dropped from errors, as they belong to no file. */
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
  if (only && !matches(document, only)) return [];
  return memoize(objects, document, () => manifestIn(document).map(({ object }) => object));
}

/** A large document, such as a CRD, is the very same for every cluster, and is searched once. */
function matches(document: DocumentText, pattern: RegExp): boolean {
  const search = (): boolean => document.text.search(pattern) !== -1;
  if (document.text.length < LARGE_DOCUMENT_BYTES) return search();
  return memoize(
    memoize(searches, document, () => new WeakMap()),
    pattern,
    search,
  );
}
