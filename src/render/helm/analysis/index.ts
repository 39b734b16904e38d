// Works out from a chart's text, without running Helm, what its output can depend on. The render key leaves out the rest.

import { memoize } from "../../../support/memo.ts";
import { sharedCache } from "../../../support/shared-cache.ts";
import { hashOf } from "../../../system/hash.ts";
import type { Input } from "../../inputs.ts";
import { type Chart, filesOf } from "../chart.ts";
import { accessOf, type ChartAccess, FULL_ACCESS } from "./access.ts";
import { apiNamesIn } from "./api-names.ts";
import { combineFeatures, mayVary, type TemplateFeatures, volatilityOf, volatilityOfActions } from "./features.ts";
import { scanTemplateFile, scanValuesFile, volatilityOfValues } from "./files.ts";
import { type ScannedTemplate, scanTemplate } from "./template.ts";
import { mayBeRead } from "./texts.ts";

/** What a chart's templates may read and do, with the values that an Application supplies. */
export interface ChartAnalysis {
  readonly access: ChartAccess;
  readonly features: TemplateFeatures;
}

export interface SuppliedValues {
  readonly values: readonly Input[];
  /** Whether it has `helm.fileParameters`. Their files are not YAML, so they cannot be searched for templates. */
  readonly hasFileParameters: boolean;
}

interface TemplatesAnalysis extends ChartAnalysis {
  readonly templates: readonly (ScannedTemplate | undefined)[];
  readonly values: readonly Input[];
  /** Whether a file's name has `{{` in it. `.Files.Glob` and `.Template` return names, which `tpl` could then run. */
  readonly hasActionInPath: boolean;
}

/** The chart's own sources of values. Chart.yaml is one, through `import-values`. */
const GIVES_VALUES = /^(?:values|Chart|requirements)\.yaml$/;
/** Helm keeps these out of `.Files`. */
const NOT_IN_FILES = /^templates\/|^values\.yaml$/;

/** By the templates' content, since repositories often hold a copy of one chart for each environment. */
const accesses = sharedCache<string, ChartAccess>();
const templateAnalyses = new WeakMap<Chart, Promise<TemplatesAnalysis>>();

/** Covers the chart and its subcharts together, because a library chart's templates read the files of their caller. */
export async function analyzeChart(chart: Chart, supplied: SuppliedValues): Promise<ChartAnalysis> {
  const own = await memoize(templateAnalyses, chart, () => analyzeTemplates(chart));
  if (!own.access.evaluatesText) return own;
  const values = [...own.values, ...supplied.values];
  const access =
    supplied.hasFileParameters || own.hasActionInPath ? FULL_ACCESS : await withEvaluatedText(chart, own, values);
  const files = filesOf(chart, (path) => mayBeRead(path, access.prefixes) && !NOT_IN_FILES.test(path));
  // A file parameter is no YAML.
  const ofValues = supplied.hasFileParameters ? [volatilityOf(values)] : values.map(volatilityOfValues);
  const evaluated = combineFeatures(await Promise.all([...ofValues, ...files.map(volatilityOfActions)]));
  // wetdiff fixes the order of `keys` only in templates/. In text that `tpl` runs it stays random.
  const isRandom = evaluated.isRandom || evaluated.isUnordered;
  const inTpl = { isRandom, readsClock: evaluated.readsClock, variesInTpl: mayVary(evaluated) };
  const features = combineFeatures([own.features, access, inTpl]);
  const inTemplates = own.features.apiNames;
  const elsewhere = features.readsApiVersions && inTemplates && (await namesAskedBy(access, files, values));
  return { access, features: { ...features, apiNames: elsewhere ? [...inTemplates, ...elsewhere] : undefined } };
}

/** For a chart that may give `tpl` any text: whether a value hands the context to a function such as `toJson`. */
export async function valuesExposeContext(chart: Chart, supplied: readonly Input[]): Promise<boolean> {
  const values = [...filesOf(chart, (path) => GIVES_VALUES.test(path)), ...supplied];
  const texts = (await Promise.all(values.map(scanValuesFile))).flat();
  return accessOf([scanTemplate("{{ tpl .Values.text . }}")], texts).gaveUpOn === "context";
}

async function analyzeTemplates(chart: Chart): Promise<TemplatesAnalysis> {
  const files = filesOf(chart, (path) => path.startsWith("templates/"));
  const templates = await Promise.all(files.map(scanTemplateFile));
  const access = memoize(accesses, hashOf(files.map(({ id }) => id)), () => accessOf(templates, []));
  const values = filesOf(chart, (path) => GIVES_VALUES.test(path));
  const hasActionInPath = filesOf(chart, (path) => path.includes("{{")).length > 0;
  // Text that `tpl` runs can include a named template that nothing else does.
  const apiNames = access.readsApiVersions || access.evaluatesText ? await namesAskedBy(access, files, []) : undefined;
  const features = { ...combineFeatures([access, await volatilityOf(files)]), apiNames };
  return { templates, values, hasActionInPath, access, features };
}

/**
 * The API versions that a chart asks for by name, or undefined if it may ask for any. Text that a template builds for
 * `tpl` comes from the chart's files and values, so searching those finds its names too.
 */
async function namesAskedBy(
  { gaveUpOn }: ChartAccess,
  files: readonly Input[],
  evaluated: readonly Input[],
): Promise<string[] | undefined> {
  return gaveUpOn === "context" ? undefined : apiNamesIn(files, evaluated);
}

/** `tpl` can run a value or a file as a template, which may read more files. Repeats until no new file is found. */
async function withEvaluatedText(chart: Chart, own: TemplatesAnalysis, values: readonly Input[]): Promise<ChartAccess> {
  let { access } = own;
  while (!access.gaveUpOn) {
    const { prefixes } = access;
    const files = filesOf(chart, (path) => mayBeRead(path, prefixes));
    const scanned = await Promise.all([...values.map(scanValuesFile), ...files.map(scanTemplateFile)]);
    const texts = scanned.flat().filter((text) => !text || text.body.length + text.definitions.length > 0);
    if (texts.length > 0) access = accessOf(own.templates, texts);
    if (access.prefixes.every((prefix) => prefixes.includes(prefix))) break;
  }
  return access;
}
