import type { FieldPath, JsonObject } from "../support/json.ts";
import type { Fetched } from "./sources.ts";

/** In the path of a Helm value: any item of a list, or any key of a map. */
export const ANY_KEY = "*";

/** The path of a Helm value, with `ANY_KEY` for each list index. */
export type ValuePath = readonly string[];

/** What a chart's templates may read of one value, under any conditions. */
export interface ValueReads {
  /** All that is under it may be read, as by `toYaml`. */
  readonly isWhole: boolean;
  /** The keys that `omit` takes out each time before it is read whole. */
  readonly omitted?: ReadonlySet<string>;
  /** The keys that templates ask it for. `ANY_KEY` stands for a `range`, or for a key that a template computes. */
  readonly keys: ReadonlyMap<string, ValueReads>;
}

/** One place that gives a chart values. */
export interface ValuesLayer {
  readonly type: "defaults" | "file" | "inline" | "parameter";
  readonly values: JsonObject;
  /** Set for a file of the side under review. */
  readonly file?: string;
  /** Where the values stand in that file, if they are not all of it, as with a kustomization's `valuesInline`. */
  readonly within?: FieldPath;
  /** For inline values or a parameter: where they stand in the source, such as `["helm", "valuesObject"]`. */
  readonly specPath?: FieldPath;
}

/** A key, with the layer that sets it. The chart's own default for it stays, unless that is the layer. */
export interface LayerKey {
  readonly path: ValuePath;
  readonly layer: ValuesLayer;
}

/** One version of a chart. */
export interface ChartRelease extends Pick<Fetched, "releasesSince"> {
  /** Its Chart.yaml. */
  readonly metadata: JsonObject;
  /** It is a subchart, or somebody else publishes it. */
  readonly isDependency: boolean;
}

/**
 * The values of one Helm source or entry of `helmCharts`, and what its chart does with them. Nothing is worked out until
 * it is asked for.
 */
export interface HelmValues {
  /** Equal for charts whose templates and subcharts are equal. */
  templatesDigest(): string;
  /** A hash of the values files and parameters, to compare them without parsing. Unset for a kustomization's chart. */
  layersDigest?(): string;
  /** The keys under which the subcharts get their values. */
  readonly subcharts: readonly string[];
  /** In rising precedence, from the chart's own values.yaml. */
  layers(): Promise<readonly ValuesLayer[]>;
  /** The values.yaml of the chart, then that of each subchart, under its key. */
  defaults(): Promise<readonly JsonObject[]>;
  /** The chart, then its dependencies. */
  releases(): Promise<readonly ChartRelease[]>;
  reads(): Promise<ValueReads>;
  /** The source's objects if these keys were not set. It runs Helm, and rejects with a Fault. */
  renderWithout(keys: readonly LayerKey[]): Promise<readonly JsonObject[]>;
}
