import type { Sources } from "../../model/sources.ts";
import { memoize } from "../../support/memo.ts";
import { childOf } from "../../support/paths.ts";
import { digestOf, type Input, type Layout } from "../inputs.ts";
import type { TemplateFeatures } from "./analysis/features.ts";
import { analyzeChart, valuesExposeContext } from "./analysis/index.ts";
import { mayBeRead } from "./analysis/texts.ts";
import { type Chart, filesOf, withSubcharts } from "./chart.ts";
import { withValues } from "./fixed-values.ts";
import { selfContained } from "./schema.ts";
import { type Oversized, oversizedIn } from "./size-limits.ts";

/** The files that Helm is given for a chart. What is left out cannot affect the output, and so is not in the key. */
export interface Bundle {
  readonly layout: Layout;
  readonly digest: string;
  readonly inputs: readonly Input[];
  readonly features: TemplateFeatures;
  /** Whether a template can read `.Files`. */
  readonly readsFiles: boolean;
  /** The files of `layout` that are in a crds/ folder. */
  readonly crds: Layout;
  /** How a template may get at those: not at all, by naming `.Files`, or in ways that the analysis lost track of. */
  readonly crdAccess: "none" | "named" | "any";
  readonly oversizedArchive: Oversized["archive"];
}

/** Helm itself reads these. A template can read any other file only through `.Files`. */
const ESSENTIAL =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.(?:yaml|schema\.json))$|^(?:templates|crds|charts)\//;
const CRDS = "crds/";
const SCHEMA = "values.schema.json";

const bundles = new WeakMap<Chart, Map<string, Promise<Bundle>>>();
const oversizedParts = new WeakMap<Chart, Promise<Oversized>>();

export interface BundleOptions {
  /** What the chart is given, which matters if it calls `tpl`. */
  readonly values: readonly Input[];
  readonly sources: Sources;
  readonly skipsSchema?: boolean;
  /** True if `values` is all that the chart is given, in rising precedence. False if it is given file parameters too. */
  readonly isComplete?: boolean;
}

export async function bundleOf(chart: Chart, options: BundleOptions): Promise<Bundle> {
  const { access, features } = await analyzeChart(chart, {
    values: options.values,
    hasFileParameters: options.isComplete === false,
  });
  // A subchart has values of its own.
  const knowsValues = options.isComplete && !access.changesValues && !access.evaluatesText && !chart.subcharts.length;
  const layers = (): Input[] => [...filesOf(chart, (path) => path === "values.yaml"), ...options.values];
  const prefixes = knowsValues ? await withValues(access.prefixes, layers) : access.prefixes;
  const mayReadCrds = mayBeRead(CRDS, prefixes) || prefixes.some((prefix) => prefix.startsWith(CRDS));
  const hasCrds = (): boolean => filesOf(chart, (path) => path.startsWith(CRDS)).length > 0;
  const isUntraced =
    access.gaveUpOn === "context" ||
    (access.gaveUpOn && hasCrds() && (await valuesExposeContext(chart, options.values)));
  const crdAccess = isUntraced ? "any" : mayReadCrds ? "named" : "none";
  const variants = memoize(bundles, chart, () => new Map<string, Promise<Bundle>>());
  return memoize(variants, JSON.stringify([prefixes, features, crdAccess, options.skipsSchema]), async () => ({
    features,
    crdAccess,
    ...(await assemble(chart, prefixes, options)),
  }));
}

/** All that a chart could read. */
export function everyInputOf(chart: Chart): Input[] {
  return withSubcharts(chart).flatMap((member) => [...member.chart.files.values(), ...member.chart.indirectInputs]);
}

async function assemble(
  root: Chart,
  prefixes: readonly string[],
  { sources, skipsSchema }: BundleOptions,
): Promise<Omit<Bundle, "features" | "crdAccess">> {
  const layout = new Map<string, Input>();
  const crds = new Map<string, Input>();
  const inputs: Input[] = [];
  for (const { chart, folder } of withSubcharts(root)) {
    for (const input of chart.indirectInputs) inputs.push(input);
    for (const [path, file] of chart.files) {
      if (!ESSENTIAL.test(path) && !mayBeRead(path, prefixes)) continue;
      // We have already applied .helmignore. Helm would also apply it to the subcharts that we unpacked.
      if (path === ".helmignore" && chart === root && withSubcharts(root).length > 1) continue;
      inputs.push(file);
      if (path.startsWith(CRDS)) crds.set(childOf(folder, path), file);
      layout.set(childOf(folder, path), path === SCHEMA && !skipsSchema ? await selfContained(file, sources) : file);
    }
  }
  const oversized = await memoize(oversizedParts, root, () => oversizedIn(root));
  for (const [path, file] of oversized.files) {
    inputs.push(file);
    if (!layout.has(path)) layout.set(path, file);
  }
  return {
    layout,
    digest: digestOf(layout),
    inputs,
    readsFiles: prefixes.length > 0,
    crds,
    oversizedArchive: oversized.archive,
  };
}
