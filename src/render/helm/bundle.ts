import { remember } from "../../model/memo.ts";
import type { Sources } from "../../model/sources.ts";
import { digestOf, type Input, type Layout } from "../inputs.ts";
import { childOf } from "../paths.ts";
import { type Chart, familyOf } from "./chart.ts";
import { type Given, withValues } from "./fixed-values.ts";
import { EVERYTHING, VALUE_IN_PREFIX } from "./reach.ts";
import { selfContained } from "./schema.ts";
import { combine, type Traits, traitsOf } from "./traits.ts";

/** The files that Helm is given for a chart. What is left out cannot affect the output, and so is not in the key. */
export interface Bundle {
  readonly layout: Layout;
  readonly digest: string;
  readonly inputs: readonly Input[];
  readonly traits: Traits;
}

/** Helm itself reads these. A template can read any other file only through `.Files`. */
const ESSENTIAL =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.(?:yaml|schema\.json))$|^(?:templates|crds|charts)\//;
const SCHEMA = "values.schema.json";

const templateTraits = new WeakMap<Chart, Promise<Traits>>();
const bundles = new WeakMap<Chart, Map<string, Promise<Bundle>>>();

export interface BundleOptions {
  /** What the chart is given, which matters if it calls `tpl`. */
  readonly values: readonly Input[];
  readonly sources: Sources;
  readonly skipsSchema?: boolean;
  /** `values` is all that the chart is given, in rising precedence. */
  readonly isComplete?: boolean;
}

/** A library's templates run with the files of the chart that calls them, so traits hold for the whole family. */
export async function bundleOf(chart: Chart, options: BundleOptions): Promise<Bundle> {
  const own = await remember(templateTraits, chart, () => traitsOfFamily(chart));
  const all = own.evaluatesText ? combine([own, await traitsOf(options.values)]) : own;
  // A subchart has values of its own, and `tpl` can run anything.
  const knowsValues = options.isComplete && !own.evaluatesText && chart.subcharts.length === 0;
  const traits = knowsValues
    ? { ...all, reach: await withValues(all.reach, () => givenTo(chart, options.values)) }
    : all;
  const variants = remember(bundles, chart, () => new Map<string, Promise<Bundle>>());
  return remember(variants, JSON.stringify([traits, options.skipsSchema]), () => assemble(chart, traits, options));
}

/** All that a chart could read. */
export function everyInputOf(chart: Chart): Input[] {
  return familyOf(chart).flatMap((member) => [...member.chart.files.values(), ...member.chart.scaffolding]);
}

async function traitsOfFamily(chart: Chart): Promise<Traits> {
  const traits = await traitsOf(filesOf(chart, (path) => path.startsWith("templates/")));
  if (!traits.evaluatesText) return traits;
  return combine([traits, await traitsOf(filesOf(chart, (path) => path === "values.yaml"))]);
}

/** With `tpl`, a file that is read may itself read more. */
async function withReachedFiles(chart: Chart, traits: Traits): Promise<Traits> {
  if (!traits.evaluatesText || traits.reach.length === 0) return traits;
  const wider = combine([traits, await traitsOf(filesOf(chart, (path) => isReached(path, traits)))]);
  return wider.reach.length === traits.reach.length ? wider : withReachedFiles(chart, wider);
}

async function assemble(root: Chart, known: Traits, { sources, skipsSchema }: BundleOptions): Promise<Bundle> {
  const traits = await withReachedFiles(root, known);
  const layout = new Map<string, Input>();
  const inputs: Input[] = [];
  for (const { chart, folder } of familyOf(root)) {
    for (const input of chart.scaffolding) inputs.push(input);
    for (const [path, file] of chart.files) {
      if (!ESSENTIAL.test(path) && !isReached(path, traits)) continue;
      // It has been applied, and must not now apply to subcharts that were archives.
      if (path === ".helmignore" && chart === root && familyOf(root).length > 1) continue;
      inputs.push(file);
      layout.set(childOf(folder, path), path === SCHEMA && !skipsSchema ? await selfContained(file, sources) : file);
    }
  }
  return { layout, digest: digestOf(layout), inputs, traits };
}

function givenTo(chart: Chart, values: readonly Input[]): Given {
  const templates = filesOf(chart, (path) => path.startsWith("templates/"));
  return { templates, layers: [...filesOf(chart, (path) => path === "values.yaml"), ...values] };
}

function isReached(path: string, { reach }: Traits): boolean {
  return reach.some((prefix) => prefix === EVERYTHING || path.startsWith(VALUE_IN_PREFIX.exec(prefix)?.[1] ?? prefix));
}

function filesOf(root: Chart, isWanted: (path: string) => boolean): Input[] {
  return familyOf(root).flatMap(({ chart }) =>
    [...chart.files].filter(([path]) => isWanted(path)).map(([, file]) => file),
  );
}
