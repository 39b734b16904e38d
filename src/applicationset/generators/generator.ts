import type { Shape } from "../../argocd/shape.ts";
import type { GeneratorFixture } from "../../config/generators.ts";
import type { Cluster, Settings } from "../../model/argocd.ts";
import type { FieldPath, JsonObject } from "../../model/json.ts";
import type { Sources } from "../../model/sources.ts";
import type { Parameters } from "../parameters.ts";
import type { Templating } from "../templating.ts";

/** One kind of generator. It throws a RefusedError where Argo CD fails, and a NotEvaluatedError where we cannot tell. */
export interface Generator<Spec = JsonObject> {
  /** The fields that it reads, which are type-checked before it runs. `template` and child `generators` are implied. */
  readonly fields: Readonly<Record<string, Shape>>;
  /** `path` is where `spec` stands in the set. */
  generate(spec: Spec, path: FieldPath, context: GeneratorContext): Promise<Row[]> | Row[];
}

/** What one Application is made from. */
export interface Row {
  readonly parameters: Parameters;
  /** The files or folders of the side under review that gave them. */
  readonly files: readonly string[];
}

/** Why a set may have more Applications in the cluster than here. */
export interface Gap {
  readonly message: string;
  readonly remedy: string;
}

export interface ExpandOptions {
  /** The set's own, which its Applications get. */
  readonly namespace: string;
  readonly settings: Settings;
  /** Those with a Secret or in the config. */
  readonly clusters: readonly Cluster[];
  readonly sources: Pick<Sources, "git">;
  readonly fixtures: readonly GeneratorFixture[];
}

/** One item of a `generators` list. */
export interface Invocation {
  readonly entry: JsonObject;
  readonly path: FieldPath;
  /** A row of a matrix's first child, with which this one is rendered before it runs. */
  readonly outer?: Parameters;
}

export interface GeneratorContext extends ExpandOptions {
  readonly setName: string;
  /** As written in the set's own template. */
  readonly project: string;
  readonly applyNestedSelectors: boolean;
  readonly templating: Templating;
  /** Counted against the limit. */
  readonly produced: { rows: number };
  /** Takes the paths of the side under review that a generator matches. */
  readonly inputs: Set<string>;
  addGap(gap: Gap): void;
  /** Runs a child of a matrix or merge. */
  runChild(child: Invocation, context: GeneratorContext): Promise<Row[]>;
}
