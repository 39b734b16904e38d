import { memoize } from "../../support/memo.ts";
import type { Input } from "../inputs.ts";
import { type Chart, filesOf } from "./chart.ts";
import { outlineOfFile, outlinesInValues } from "./reach/given.ts";
import { type Reach, reachOf, UNBOUNDED } from "./reach/index.ts";
import type { Outline } from "./reach/outline.ts";
import { isReached } from "./reach/texts.ts";
import { combine, type Traits, volatilityOf } from "./traits.ts";

/** What a chart can do, given some values. */
export interface Abilities {
  readonly reach: Reach;
  readonly traits: Traits;
}

export interface Given {
  readonly values: readonly Input[];
  /** These are no YAML, and their names become keys. */
  readonly hasFileParameters: boolean;
}

interface Own extends Abilities {
  readonly templates: readonly (Outline | undefined)[];
  readonly values: readonly Input[];
  /** A glob and `.Template` give paths, which `tpl` would run. */
  readonly hasActionInPath: boolean;
}

/** Chart.yaml can put keys among the values, by `import-values`. */
const GIVES_VALUES = /^(?:values|Chart|requirements)\.yaml$/;

const ownAbilities = new WeakMap<Chart, Promise<Own>>();

/** A library's templates run with the files of the chart that calls them, so the answer holds for the whole family. */
export async function abilitiesOf(chart: Chart, given: Given): Promise<Abilities> {
  const own = await memoize(ownAbilities, chart, () => abilitiesOfTemplates(chart));
  if (!own.reach.evaluatesText) return own;
  const values = [...own.values, ...given.values];
  const reach =
    given.hasFileParameters || own.hasActionInPath ? UNBOUNDED : await withEvaluatedText(chart, own, values);
  const files = filesOf(chart, (path) => isReached(path, reach.prefixes));
  const evaluated = await volatilityOf([...values, ...files]);
  // The order of `keys` is fixed only in templates/. In text that `tpl` runs, it is left to chance.
  const isRandom = evaluated.isRandom || evaluated.isUnordered;
  return { reach, traits: combine([own.traits, reach, { isRandom, readsClock: evaluated.readsClock }]) };
}

async function abilitiesOfTemplates(chart: Chart): Promise<Own> {
  const files = filesOf(chart, (path) => path.startsWith("templates/"));
  const templates = await Promise.all(files.map(outlineOfFile));
  const reach = reachOf(templates, []);
  const values = filesOf(chart, (path) => GIVES_VALUES.test(path));
  const hasActionInPath = filesOf(chart, (path) => path.includes("{{")).length > 0;
  return { templates, values, hasActionInPath, reach, traits: combine([reach, await volatilityOf(files)]) };
}

/** With `tpl`, a value or a file that is read may itself read more. */
async function withEvaluatedText(chart: Chart, own: Own, values: readonly Input[]): Promise<Reach> {
  let { reach } = own;
  while (reach !== UNBOUNDED) {
    const { prefixes } = reach;
    const files = filesOf(chart, (path) => isReached(path, prefixes));
    const outlines = await Promise.all([...values.map(outlinesInValues), ...files.map(outlineOfFile)]);
    const texts = outlines.flat().filter((text) => !text || text.body.length + text.definitions.length > 0);
    if (texts.length > 0) reach = reachOf(own.templates, texts);
    if (reach.prefixes.every((prefix) => prefixes.includes(prefix))) break;
  }
  return reach;
}
