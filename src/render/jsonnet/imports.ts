import type { Fetched } from "../../model/sources.ts";
import { MAX_SOURCE_FILES } from "../../support/limits.ts";
import { joinInside, parentOf } from "../../support/paths.ts";
import { limitFault, lineOf, refusalIn } from "../faults.ts";
import { byContent, type Input, type Layout, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";
import { type Import, importsIn } from "./lexer.ts";

/** Jsonnet code, and the folder where its imports are tried first. */
export interface Importer {
  readonly code: Input;
  readonly directory: string;
}

export interface ImportSearch {
  readonly fetched: Fetched;
  /** Where imports are tried next, in order. */
  readonly libraries: readonly string[];
  /** Receives all that is read. */
  readonly inputs: Input[];
  /** Asked for each path that the repository lacks. */
  readonly elsewhere?: (path: string) => Promise<Input | undefined>;
}

const importsOf = byContent(async (code) => importsIn((await code.read()).toString()));

/**
 * Every file that the code can import, directly or not, by the path at which Jsonnet looks for it. An import is always
 * a literal, so this is exact. One that is missing is left to Jsonnet, which minds only if it comes to evaluate it.
 */
export async function importClosure(start: readonly Importer[], search: ImportSearch): Promise<Layout> {
  const layout = new Map<string, Input>();
  const scanned = new Set<string>();
  for (let wave = start; wave.length > 0;) {
    const imports = await Promise.all(wave.map(({ code }) => importsOf(code)));
    const next: Importer[] = [];
    for (const [index, importer] of wave.entries()) {
      for (const wanted of imports[index] ?? []) {
        const found = await locate(wanted, importer, search);
        if (found === "outside") throw await escapeRefusal(wanted, importer);
        if (!found) continue;
        layout.set(found.path, found.file);
        if (!wanted.isCode || scanned.has(found.path)) continue;
        scanned.add(found.path);
        next.push({ code: found.file, directory: parentOf(found.path) });
      }
    }
    if (layout.size > MAX_SOURCE_FILES) throw limitFault(`Jsonnet imports more than ${MAX_SOURCE_FILES} files`);
    wave = next;
  }
  return layout;
}

async function locate(
  wanted: Import,
  importer: Importer,
  { fetched, libraries, inputs, elsewhere }: ImportSearch,
): Promise<{ path: string; file: Input } | "outside" | undefined> {
  const absent: Input[] = [];
  for (const directory of [importer.directory, ...libraries]) {
    const path = joinInside(directory, wanted.path);
    if (path === undefined) return "outside";
    const followed = follow(fetched, path);
    (followed.file ? inputs : absent).push(...followed.inputs);
    if (followed.file) return { path, file: followed.file };
    const file = elsewhere && (await elsewhere(path));
    if (file) {
      inputs.push(file);
      return { path, file };
    }
  }
  inputs.push(...absent);
  return undefined;
}

async function escapeRefusal({ path, literal }: Import, { code }: Importer): Promise<Error> {
  return refusalIn(code, `the import of ${path} leads outside the repository`, lineOf(await textOf(code), literal));
}
