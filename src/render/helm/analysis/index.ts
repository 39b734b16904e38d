import { memoize } from "../../../support/memo.ts";
import type { Input } from "../../inputs.ts";
import { type Chart, filesOf } from "../chart.ts";
import { accessOf, type ChartAccess, FULL_ACCESS } from "./access.ts";
import { combineFeatures, type TemplateFeatures, volatilityOf } from "./features.ts";
import { scanTemplateFile, scanValuesFile } from "./files.ts";
import type { ScannedTemplate } from "./template.ts";
import { mayBeRead } from "./texts.ts";

/** What a chart can do, given some values. */
export interface ChartAnalysis {
  readonly access: ChartAccess;
  readonly features: TemplateFeatures;
}

export interface SuppliedValues {
  readonly values: readonly Input[];
  /** These are no YAML, and their names become keys. */
  readonly hasFileParameters: boolean;
}

interface TemplatesAnalysis extends ChartAnalysis {
  readonly templates: readonly (ScannedTemplate | undefined)[];
  readonly values: readonly Input[];
  /** A glob and `.Template` give paths, which `tpl` would run. */
  readonly hasActionInPath: boolean;
}

/** Chart.yaml can put keys among the values, by `import-values`. */
const GIVES_VALUES = /^(?:values|Chart|requirements)\.yaml$/;

const templateAnalyses = new WeakMap<Chart, Promise<TemplatesAnalysis>>();

/** A library's templates run with the files of the chart that calls them, so the answer holds for the whole family. */
export async function analyzeChart(chart: Chart, supplied: SuppliedValues): Promise<ChartAnalysis> {
  const own = await memoize(templateAnalyses, chart, () => analyzeTemplates(chart));
  if (!own.access.evaluatesText) return own;
  const values = [...own.values, ...supplied.values];
  const access =
    supplied.hasFileParameters || own.hasActionInPath ? FULL_ACCESS : await withEvaluatedText(chart, own, values);
  const files = filesOf(chart, (path) => mayBeRead(path, access.prefixes));
  const evaluated = await volatilityOf([...values, ...files]);
  // The order of `keys` is fixed only in templates/. In text that `tpl` runs, it is left to chance.
  const isRandom = evaluated.isRandom || evaluated.isUnordered;
  return { access, features: combineFeatures([own.features, access, { isRandom, readsClock: evaluated.readsClock }]) };
}

async function analyzeTemplates(chart: Chart): Promise<TemplatesAnalysis> {
  const files = filesOf(chart, (path) => path.startsWith("templates/"));
  const templates = await Promise.all(files.map(scanTemplateFile));
  const access = accessOf(templates, []);
  const values = filesOf(chart, (path) => GIVES_VALUES.test(path));
  const hasActionInPath = filesOf(chart, (path) => path.includes("{{")).length > 0;
  return { templates, values, hasActionInPath, access, features: combineFeatures([access, await volatilityOf(files)]) };
}

/** With `tpl`, a value or a file that is read may itself read more. */
async function withEvaluatedText(chart: Chart, own: TemplatesAnalysis, values: readonly Input[]): Promise<ChartAccess> {
  let { access } = own;
  while (access !== FULL_ACCESS) {
    const { prefixes } = access;
    const files = filesOf(chart, (path) => mayBeRead(path, prefixes));
    const scanned = await Promise.all([...values.map(scanValuesFile), ...files.map(scanTemplateFile)]);
    const texts = scanned.flat().filter((text) => !text || text.body.length + text.definitions.length > 0);
    if (texts.length > 0) access = accessOf(own.templates, texts);
    if (access.prefixes.every((prefix) => prefixes.includes(prefix))) break;
  }
  return access;
}
