// Helm values that nothing reads. Each is confirmed by a render without it.

import { formatPath } from "../../kubernetes/server/problem.ts";
import { ANY_KEY, type HelmValues, type ValuePath } from "../../model/helm-values.ts";
import type { Subject } from "../../model/subject.ts";
import { type FieldPath, isEqual, valueAt } from "../../support/json.ts";
import { changedInputs } from "../../trace/changed-inputs.ts";
import { locate, tracesToEdit } from "../../trace/index.ts";
import { readSourceFile } from "../../trace/outline/file.ts";
import { nearestTo } from "../../trace/outline/node.ts";
import { type FixFinder, renameKey } from "../fixes.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { type Suspect, suspectsIn } from "./helm-suspects.ts";
import { lostEffectOf } from "./lost-effect.ts";
import {
  affectedReaders,
  type ChartChange,
  chartsOf,
  objectsOf,
  type Reader,
  type ReaderChart,
  type ReaderSource,
  rendersTheSame,
  sourcesOfReader,
} from "./reader.ts";
import { idsIn, useOf } from "./value-keys.ts";

/** The most keys of one source that get a render of their own. */
const MOST_RENDERS = 6;
const ANCHOR = /(?:^|\s)&[\w-]+(?:\s|$)/;

export async function unusedHelmValues(charts: ChartChange, context: ChangeContext): Promise<Observation[]> {
  const { head, base } = charts;
  const { values } = head;
  if (!values) return [];
  const suspects: Suspect[] = [];
  for (const suspect of await suspectsIn(values, base?.values, context.change)) {
    if (suspect.cause === "dropped" || (await isMeantForThisChart(suspect, head, context))) suspects.push(suspect);
  }
  if (suspects.length === 0 || !(await objectsOf(head))) return [];

  const unused = await withoutEffect(suspects, head, values);
  const dropped = unused.filter(({ cause }) => cause === "dropped").slice(0, MOST_RENDERS);
  const observe = async (
    suspect: Suspect,
    severity: Observation["severity"],
    message: string,
  ): Promise<Observation> => ({
    rule: "unused-value",
    severity,
    message,
    identity: `${head.reader.type === "root" ? head.reader.path : ""} ${formatPath(head.source.specPath)} ${head.id} ${suspect.key.id}`,
    owner: head.reader.type === "root" ? undefined : head.reader,
    subject: await subjectOf(suspect, head, context),
    fix: fixFor(suspect),
  });
  const found = unused.map(async (suspect) => {
    const name = formatPath(suspect.key.at);
    if (suspect.cause === "added") {
      const fact = `Nothing reads the value ${name}: the chart renders the same without it`;
      return observe(suspect, "warning", sentences(fact, adviceFor(suspect) ?? "Correct the key, or remove it"));
    }
    const effect = dropped.includes(suspect)
      ? await lostEffectOf({ path: suspect.key.path, layer: suspect.layer }, charts)
      : undefined;
    if (!effect) return [];
    const fact = `The chart no longer reads the value ${name}`;
    if (effect.isKept)
      return observe(suspect, "notice", sentences(fact, "What it set stays as it was", "Remove the key"));
    const advice = adviceFor(suspect) ?? "Look in the chart's upgrade notes for what replaces it, or remove it";
    return observe(suspect, "warning", sentences(fact, `It used to ${effect.description}`, advice));
  });
  return (await Promise.all(found)).flat();
}

/** One render tests them all. Only if that differs is each tested alone. */
async function withoutEffect(suspects: Suspect[], head: ReaderSource, values: HelmValues): Promise<Suspect[]> {
  const areUnused = (some: readonly Suspect[]): Promise<boolean> =>
    rendersTheSame(head, () => values.renderWithout(some.map(({ key: { path }, layer }) => ({ path, layer }))));
  if (await areUnused(suspects)) return suspects;
  const alone = await Promise.all(suspects.slice(0, MOST_RENDERS).map((suspect) => areUnused([suspect])));
  return suspects.filter((_, index) => alone[index]);
}

/** False for a key that only holds a YAML anchor, or that several readers are given and another may use. */
async function isMeantForThisChart(suspect: Suspect, own: ReaderChart, context: ChangeContext): Promise<boolean> {
  const { change } = context;
  const { key, layer } = suspect;
  const { reader } = own;
  const others = (await affectedReaders(context)).filter((other) => other !== reader);
  const mayUse = async ({ values }: ReaderChart): Promise<boolean> =>
    !values ||
    (values.templatesDigest() !== own.values?.templatesDigest() && useOf(key.path, await values.reads()) !== "never");

  const { file } = layer;
  if (file === undefined) {
    const subject = await subjectOf(suspect, own, context);
    const side = { instance: change.head, change };
    if (reader.type === "root" || !(await tracesToEdit(subject, side))) return false;
    const place = await locate(subject, side);
    const { parent } = reader.definition;
    const siblings = others.filter((other) => other.type !== "root" && other.definition.parent === parent);
    for (const sibling of siblings.flatMap(sourcesOfReader).flatMap(chartsOf)) {
      const given = (await sibling.values?.layers())?.filter(({ specPath }) => specPath) ?? [];
      const shared = given.find(({ values }) => idsIn([values]).has(key.id));
      if (!shared || !(await mayUse(sibling))) continue;
      // A sibling that has the key from a line of its own is no reason for this one.
      const theirs = await subjectOf({ ...suspect, layer: shared }, sibling, context);
      if (isEqual(await locate(theirs, side), place)) return false;
    }
    return true;
  }

  const { lines = [], documents: [document] = [] } = (await readSourceFile(change.head.snapshot, file)) ?? {};
  const node = document && nearestTo(document, placeInFile(suspect));
  if (node && lines.slice(node.line - 1, node.endLine).some((line) => ANCHOR.test(line))) return false;
  if (change.head.sets.some(({ inputs }) => inputs.includes(file))) return false;
  if (layer.type === "defaults") return true;
  for (const other of [reader, ...others].filter(({ preparation }) =>
    changedInputs(preparation, change).includes(file),
  )) {
    const given = await chartsGiven(file, other);
    if (given.length === 0 || (await Promise.all(given.map(mayUse))).includes(true)) return false;
  }
  return true;
}

async function chartsGiven(file: string, reader: Reader): Promise<ReaderChart[]> {
  const charts = sourcesOfReader(reader).flatMap(chartsOf);
  const areGiven = await Promise.all(
    charts.map(
      async ({ source, values }) =>
        source.valueFiles.some(({ path }) => path === file) ||
        (source.helmCharts && (await values?.layers())?.some((layer) => layer.file === file)),
    ),
  );
  return charts.filter((_, index) => areGiven[index]);
}

function placeInFile({ key, layer: { within = [] } }: Suspect): FieldPath {
  return [...within, ...key.at];
}

async function subjectOf(
  suspect: Suspect,
  { reader, source }: ReaderSource,
  { change }: ChangeContext,
): Promise<Subject> {
  const { key, layer } = suspect;
  const { file, type, specPath = ["helm", "valueFiles"] } = layer;
  if (file !== undefined) {
    const [document] = (await readSourceFile(change.head.snapshot, file))?.documents ?? [];
    return { location: { file, line: document ? nearestTo(document, placeInFile(suspect)).line : 1 } };
  }
  if (reader.type === "root")
    return { location: { file: `${source.directory}/Chart.yaml`.replace(/^\//, ""), line: 1 } };
  return {
    definition: reader.definition,
    path: [...source.specPath, ...specPath, ...(type === "inline" ? key.at : [])],
  };
}

/** None if the map has the right key already, which the edit would repeat. */
function fixFor({ key, layer, spelling }: Suspect): FixFinder | undefined {
  const isFree = spelling !== undefined && valueAt(layer.values, ...key.at.slice(0, -1), spelling) === undefined;
  return isFree ? renameKey(key.path.at(-1) ?? "", spelling) : undefined;
}

function adviceFor({ spelling, nearby }: Suspect): string | undefined {
  const format = (path: ValuePath): string => formatPath(path).replaceAll(`["${ANY_KEY}"]`, "[*]");
  const meant = spelling ?? (nearby && format(nearby));
  return meant && `Did you mean \`${meant}\`?`;
}
