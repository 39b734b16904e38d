import { APPLICATION_SHAPE } from "../../argocd/application-shape.ts";
import { FieldError } from "../../argocd/field-error.ts";
import type { GoShape } from "../../argocd/shape.ts";
import { isAtLeast } from "../../argocd/version.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { isObject, type JsonObject, objectAt } from "../../support/json.ts";
import { MAX_PARAMETER_SETS } from "../../support/limits.ts";
import { flatten } from "../parameters.ts";
import { assertSelector, SELECTOR_SHAPE } from "../selector.ts";
import { pastLimit } from "../templating.ts";
import { clusterDecisionResource } from "./cluster-decision.ts";
import { clusters } from "./clusters.ts";
import type { Generator, GeneratorContext, Invocation, Row } from "./generator.ts";
import { git } from "./git.ts";
import { interpolate } from "./interpolate.ts";
import { listGenerator } from "./list.ts";
import { matrix } from "./matrix.ts";
import { merge } from "./merge.ts";
import { plugin } from "./plugin.ts";
import { pullRequest } from "./pull-request.ts";
import { scmProvider } from "./scm-provider.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/generator_spec_processor.go.

/** In the order in which Argo CD runs the kinds of one entry. */
const GENERATORS = {
  list: listGenerator,
  clusters,
  git,
  scmProvider,
  clusterDecisionResource,
  pullRequest,
  matrix,
  merge,
  plugin,
};
export type GeneratorKind = keyof typeof GENERATORS;
const KINDS = Object.keys(GENERATORS) as GeneratorKind[];

/** A matrix or merge may hold another, whose children must be plain generators. */
const MAX_NESTING = 2;

/** One item of `spec.generators`. */
export const ENTRY_SHAPE = entryShape(0);

export function kindsOf(entry: JsonObject): GeneratorKind[] {
  return KINDS.filter((kind) => isObject(entry[kind]));
}

/** The rows of one kind of an entry, after its post selector. */
export async function runGenerator(
  kind: GeneratorKind,
  invocation: Invocation,
  context: GeneratorContext,
): Promise<Row[]> {
  const { path } = invocation;
  // The selector is used as written, even where the rest of the entry is rendered.
  const selector = appliesSelector(invocation, context) ? invocation.entry.selector : undefined;
  if (isObject(selector)) assertSelector(selector, [...path, "selector"], { anyValues: true });

  const spec = objectAt(await interpolate(invocation, context), kind);
  const generator: Generator = GENERATORS[kind];
  const earlier = context.requests.selections.length;
  const rows = await generator.generate(spec, [...path, kind], context);
  context.produced.rows += rows.length;
  if (context.produced.rows > MAX_PARAMETER_SETS)
    throw pastLimit(`Its generators give over ${MAX_PARAMETER_SETS} parameter sets`);

  if (!isObject(selector)) return rows;
  for (const { postSelectors } of context.requests.selections.slice(earlier)) postSelectors.push(selector);
  const stringMaps = isAtLeast(context.settings.version, "3.4");
  return rows.filter((row) => matchesSelector(selector, flatten(row.parameters, { stringMaps })));
}

export function runChild(child: Invocation, context: GeneratorContext): Promise<Row[]> {
  const [kind, further] = kindsOf(child.entry);
  if (kind && !further) return runGenerator(kind, child, context);
  const problem = kind
    ? `found more than one generator (${kind} and ${further}). Give each its own list item`
    : "child generator generated no parameters: it names no generator, or nests a matrix or merge too deeply";
  throw new FieldError(child.path, `${formatPath(child.path)}: ${problem}.`);
}

function appliesSelector({ path }: Invocation, { settings, applyNestedSelectors }: GeneratorContext): boolean {
  const isInnermost = path.filter((step) => step === "generators").length > MAX_NESTING;
  return !isInnermost || applyNestedSelectors || isAtLeast(settings.version, "3.0");
}

function entryShape(depth: number): GoShape {
  const fields: Record<string, GoShape> = { selector: SELECTOR_SHAPE };
  for (const kind of KINDS) {
    const own = GENERATORS[kind].fields;
    if (kind !== "matrix" && kind !== "merge") fields[kind] = { fields: { ...own, template: APPLICATION_SHAPE } };
    else if (depth < MAX_NESTING) {
      const generators = { list: entryShape(depth + 1) };
      fields[kind] = { fields: { ...own, generators, ...(depth === 0 && { template: APPLICATION_SHAPE }) } };
    }
  }
  return { fields };
}
