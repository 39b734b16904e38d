import type { GoShape } from "../../argocd/shape.ts";
import type { GeneratorFixture } from "../../config/generators.ts";
import type { Cluster, Settings } from "../../model/argocd.ts";
import type { Gap } from "../../model/fleet.ts";
import type { Sources } from "../../model/sources.ts";
import type { FieldPath, JsonObject } from "../../support/json.ts";
import type { Parameters } from "../parameters.ts";
import type { Selector } from "../selector.ts";
import type { Templating } from "../templating.ts";

/** One kind of generator. It throws a RefusedError where Argo CD fails, and a NotEvaluatedError where we cannot tell. */
export interface Generator<Spec = JsonObject> {
  /** The fields that it reads, which are type-checked before it runs. `template` and child `generators` are implied. */
  readonly fields: Readonly<Record<string, GoShape>>;
  /** `path` is where `spec` stands in the set. */
  generate(spec: Spec, path: FieldPath, context: GeneratorContext): Promise<Row[]> | Row[];
}

/** One set of generated parameters, which becomes one Application. */
export interface Row {
  readonly parameters: Parameters;
  /** The files or folders of the side under review that gave them. */
  readonly files: readonly string[];
  /** The name of the cluster that gave them. */
  readonly cluster?: string;
}

/** One run of a cluster generator, after a matrix has filled in its selector. */
export interface ClusterSelection {
  readonly selector: Selector;
  readonly path: FieldPath;
  readonly hasMatch: boolean;
  /** The post selectors of this generator and of the matrix or merge generators that contain it. */
  readonly postSelectors: Selector[];
}

/** A merge element that is meant for a cluster which is not known. */
export interface UnmatchedElement {
  readonly selector: Selector;
  /** Its merge keys that are a cluster's parameters, such as `name` or `metadata.labels.env`. */
  readonly keys: Readonly<Record<string, string>>;
}

/** What one run of a git generator looks for. */
export interface GitSearch {
  readonly repoURL: string;
  readonly revision: string;
  readonly kind: "directory" | "file";
  readonly patterns: readonly string[];
}

/** What a set's generators asked for, from which clusters that git lacks are inferred. */
export interface Requests {
  readonly selections: ClusterSelection[];
  readonly unmatched: UnmatchedElement[];
  readonly searches: GitSearch[];
}

export interface ExpandOptions {
  /** The ApplicationSet's namespace, which its Applications get too. */
  readonly namespace: string;
  readonly settings: Settings;
  /** The clusters that have a Secret in git or are listed in the config. */
  readonly clusters: readonly Cluster[];
  /** Leaves out the `in-cluster` that an empty selector gives where the local cluster has no Secret. */
  readonly omitsLocalCluster?: boolean;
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
  /** How many parameter sets have been generated so far, for MAX_PARAMETER_SETS. */
  readonly produced: { rows: number };
  /** Collects the paths in this repository that git generators match. */
  readonly inputs: Set<string>;
  readonly requests: Requests;
  addGap(gap: Gap): void;
  /** Runs a child of a matrix or merge. */
  runChild(child: Invocation, context: GeneratorContext): Promise<Row[]>;
}
