import type { App, Root } from "../../model/fleet.ts";
import type { HelmValues } from "../../model/helm-values.ts";
import type { PreparedSource } from "../../model/rendering.ts";
import { asFault } from "../../support/errors.ts";
import { isEqual, type JsonObject } from "../../support/json.ts";
import type { ChangeContext } from "../rule.ts";

/** What is rendered from sources. */
export type Reader = App | Root;

/** One source at the head, with the one in its place at the base, if there is one. */
export interface SourceChange {
  readonly head: ReaderSource;
  readonly base: ReaderSource | undefined;
}

export interface ReaderSource {
  readonly reader: Reader;
  readonly source: PreparedSource;
}

/** A source that is a chart, or one entry of a kustomization's `helmCharts`. */
export interface ReaderChart extends ReaderSource {
  /** Tells it from the source's other charts. */
  readonly id: string;
  /** Undefined unless it is a chart that can be rendered. */
  readonly values: HelmValues | undefined;
}

export interface ChartChange {
  readonly head: ReaderChart;
  readonly base: ReaderChart | undefined;
}

export function sourcesOfReader(reader: Reader | undefined): ReaderSource[] {
  return reader?.preparation.sources.map((source) => ({ reader, source })) ?? [];
}

/** Sources are paired by their chart or folder, and else by their position. */
export function sourceChanges(base: Reader | undefined, head: Reader): SourceChange[] {
  const earlier = sourcesOfReader(base);
  const nameOf = ({ source: { spec, tool } }: ReaderSource): string => `${tool} ${spec.chart ?? spec.path}`;
  return sourcesOfReader(head).map((each, index) => {
    const inPlace = earlier.slice(index, index + 1);
    return { head: each, base: [...inPlace, ...earlier].find((other) => nameOf(other) === nameOf(each)) ?? inPlace[0] };
  });
}

export function chartsOf(own: ReaderSource): ReaderChart[] {
  const { helmValues, helmCharts } = own.source;
  return [...(helmCharts ?? [["", helmValues] as const])].map(([id, values]) => ({ ...own, id, values }));
}

export function chartChanges({ base, head }: SourceChange): ChartChange[] {
  const earlier = base ? chartsOf(base) : [];
  return chartsOf(head).map((each) => ({ head: each, base: earlier.find(({ id }) => id === each.id) }));
}

/** The objects of one source. Undefined if its reader does not render. */
export async function objectsOf({ reader: { preparation }, source }: ReaderSource): Promise<JsonObject[] | undefined> {
  const index = preparation.sources.indexOf(source);
  const rendered = await unlessFault(preparation.render());
  return rendered?.filter((each) => each.source === index).map(({ object }) => object);
}

/** Whether another render gives the same objects. One that fails does not. */
export async function rendersTheSame(
  own: ReaderSource,
  render: () => Promise<readonly JsonObject[]> | undefined,
): Promise<boolean> {
  const objects = await objectsOf(own);
  return objects !== undefined && isEqual(objects, await unlessFault(render()));
}

export async function unlessFault<T>(work: Promise<T> | undefined): Promise<T | undefined> {
  return work?.catch((error: unknown) => void asFault(error));
}

/** The affected Applications of every instance, and this instance's roots. */
export async function affectedReaders({ change, affectedInFleet }: ChangeContext): Promise<Reader[]> {
  const pairs = (await affectedInFleet?.()) ?? change.pairs.filter(({ affected }) => affected);
  return [...pairs.flatMap(({ head }) => head ?? []), ...change.head.roots];
}
