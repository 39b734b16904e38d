// Works out from a chart's text which values it may read. It errs towards "read": every branch counts as taken.

import type { ValueReads } from "../../../model/helm-values.ts";
import { stringAt, stringsIn } from "../../../support/json.ts";
import { groupBy, memoize } from "../../../support/memo.ts";
import { textOf } from "../../inputs.ts";
import type { Chart } from "../chart.ts";
import { analyzeChart } from "./index.ts";
import { mayBeRead } from "./texts.ts";
import { type Holder, newHolder, ValueFlow } from "./value-flow.ts";
import type { Traced } from "./value-functions.ts";
import { templatesIn, type TracedTemplate, traceTemplate } from "./value-templates.ts";

/** Past either, the analysis gives up, and every value counts as read. */
const MOST_FACTS = 100_000;
const MOST_PASSES = 40;
/** Argo CD never shows NOTES.txt, so a value that only it reads has no effect. */
const TEMPLATE = /^templates\/(?!NOTES\.txt$)/;
const NOT_FOR_TPL = /^(?:templates\/|crds\/|values[^/]*$)|\.md$/;

const analyses = new WeakMap<Chart, Promise<ValueReads>>();

export function valueReadsOf(chart: Chart): Promise<ValueReads> {
  return memoize(analyses, chart, () => analyze(chart));
}

/** Each subchart, once for each key under which it gets values: its aliases, or else its name. */
export function subchartsByKey({ subcharts, dependencies }: Chart): [key: string, chart: Chart][] {
  return subcharts.flatMap(({ chart }) => {
    const keys = dependencies.filter(({ name }) => name === chart.name).map(({ name, alias }) => alias ?? name);
    return [...new Set(keys.length > 0 ? keys : [chart.name])].map((key): [string, Chart] => [key, chart]);
  });
}

async function analyze(root: Chart): Promise<ValueReads> {
  const flow = new ValueFlow();
  const values = newHolder(0);
  const contexts = new Map<Chart, Holder[]>();
  addContext(root, values, { flow, contexts });

  const { access } = await analyzeChart(root, { values: [], hasFileParameters: false });
  const templates: TracedTemplate[] = [];
  /** The files that `tpl` may run. */
  const evaluated: TracedTemplate[] = [];
  for (const [chart, ownContexts] of contexts) {
    const isForTpl = (path: string): boolean =>
      access.evaluatesText && !NOT_FOR_TPL.test(path) && mayBeRead(path, access.prefixes);
    const files = [...chart.files].filter(([path]) => TEMPLATE.test(path) || isForTpl(path));
    for (const found of await Promise.all(files.map(async ([path, file]) => templatesIn(path, await textOf(file))))) {
      templates.push(...found);
      if (TEMPLATE.test(found[0].name)) flow.add(found[0].dot, ownContexts);
      else evaluated.push(found[0]);
    }
  }

  const byName = groupBy(templates, ({ name }) => name);
  const include = ({ literal, pieces = [] }: Traced, dot: readonly Holder[]): void => {
    const fitting = (): TracedTemplate[] =>
      pieces.length > 0 ? templates.filter(({ name }) => pieces.every((piece) => name.includes(piece))) : [];
    const called = literal === undefined ? fitting() : (byName.get(literal) ?? []);
    if (called.length === 0 && literal === undefined) flow.readWhole(dot);
    for (const template of called) flow.add(template.dot, dot);
  };
  const tplDot = new Set<Holder>();
  const tpl = (dot: readonly Holder[]): void => void flow.add(tplDot, dot);
  const traces = new Map<TracedTemplate, Trace>();
  for (let pass = 0; pass < MOST_PASSES && flow.size < MOST_FACTS; pass++) {
    const before = flow.size;
    for (const template of evaluated) flow.add(template.dot, tplDot);
    for (const template of templates) {
      if (template.dot.size === 0 || flow.size >= MOST_FACTS || isCurrent(traces.get(template), template)) continue;
      const trace = { dotSize: template.dot.size, startedAt: flow.size, visited: (flow.visited = new Set<Holder>()) };
      traceTemplate(template, { flow, include, tpl });
      // A new fact may be about one of its own variables, which an earlier action reads.
      if (flow.size === trace.startedAt) traces.set(template, trace);
    }
    if (flow.size === before) return values;
  }
  return { isWhole: true, keys: values.keys };
}

/** One pass over a template that found no new fact. */
interface Trace {
  readonly dotSize: number;
  readonly startedAt: number;
  readonly visited: ReadonlySet<Holder>;
}

/** Whether another pass over the template would see just what that one saw. */
function isCurrent(trace: Trace | undefined, { dot }: TracedTemplate): boolean {
  return trace?.dotSize === dot.size && [...trace.visited].every(({ grewAt }) => grewAt <= trace.startedAt);
}

/** Makes the top-level context of a chart and of its subcharts, and records what Helm itself reads of their values. */
function addContext(
  chart: Chart,
  values: Holder,
  { flow, contexts }: { flow: ValueFlow; contexts: Map<Chart, Holder[]> },
): Holder {
  const [context, subcharts] = [newHolder(), newHolder()];
  flow.store(context, "Values", [values]);
  flow.store(context, "Subcharts", [subcharts]);
  memoize(contexts, chart, () => []).push(context);
  const at = (path: string): Holder[] => path.split(".").reduce((each, key) => flow.field(each, key), [values]);

  for (const [key, subchart] of subchartsByKey(chart)) {
    for (const own of flow.field([values], key)) {
      for (const global of at("global")) own.keys.set("global", global);
      flow.store(subcharts, key, [addContext(subchart, own, { flow, contexts })]);
    }
  }
  for (const { name, alias = name, condition, tags = [], "import-values": imports = [] } of chart.dependencies) {
    for (const path of condition?.split(",") ?? []) at(path.trim());
    for (const tag of stringsIn(tags)) at(`tags.${tag}`);
    for (const each of imports) flow.readWhole(at(`${alias}.${stringAt(each, "child") ?? "exports"}`));
  }
  return context;
}
