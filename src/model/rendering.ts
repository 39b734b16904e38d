import type { Fault, NeededSetting } from "../support/errors.ts";
import type { FieldPath, JsonObject } from "../support/json.ts";
import type { ApplicationSource } from "./argocd.ts";
import type { HelmValues } from "./helm-values.ts";
import type { Fetched } from "./sources.ts";

/** One object as a renderer gave it, with lists unwrapped. Equal text gives the very same `object`, on either side. */
export interface RenderedObject {
  readonly object: JsonObject;
  /** Its index in `Preparation.sources`. */
  readonly source: number;
  /** The manifest, template or Jsonnet file that made it, from its snapshot's root, where the renderer tells. */
  readonly file?: string;
  /** The line at which its document starts, for a plain manifest. */
  readonly line?: number;
}

/** One source of an Application, resolved. */
export interface PreparedSource {
  /** `plugin` runs a command. `stand-in` is what wetdiff does in place of one, unless that is just Helm or kustomize. */
  readonly tool: "helm" | "kustomize" | "directory" | "plugin" | "stand-in" | "none";
  /** After `.argocd-source*.yaml`. */
  readonly spec: ApplicationSource;
  /** Where it stands in the Application, such as `["spec", "sources", 1]`. */
  readonly specPath: FieldPath;
  /** Undefined when it could not be fetched. */
  readonly fetched: Fetched | undefined;
  /** The source's folder, from its snapshot's root. */
  readonly directory: string;
  /** Helm's value files that exist, in rising precedence, less the chart's own values.yaml. */
  readonly valueFiles: readonly { readonly fetched: Fetched; readonly path: string }[];
  /** The entries of `helm.valueFiles` that `ignoreMissingValueFiles` skipped. */
  readonly skippedValueFiles: readonly string[];
  /** Set for a chart that can be rendered. */
  readonly helmValues?: HelmValues;
  /** For a kustomization that can be built: the entries of `helmCharts`, by kustomization, chart and release name. */
  readonly helmCharts?: ReadonlyMap<string, HelmValues>;
  /** Set for a kustomization that can be built: its objects without one entry. Rejects with a Fault. */
  readonly renderWithoutEntry?: (entry: KustomizeEntry) => Promise<readonly JsonObject[]>;
}

/** An item of a list in a kustomization of the source's repository. With no `file`, in the source's own `kustomize`. */
export interface KustomizeEntry {
  readonly file: string | undefined;
  readonly field: "images" | "patches" | "patchesJson6902";
  readonly index: number;
}

/** An API version that a template asks for: `group/version`, or `group/version/Kind`. */
export interface AskedApi {
  readonly name: string;
  readonly template: string;
  /** Set when a template that checks for it also creates Applications or ApplicationSets. */
  readonly guardsChildren: boolean;
}

/** All that is known of an Application's render without running it. */
export interface Preparation {
  /** The render key: equal keys give equal objects, random values aside, or the same fault. */
  readonly key: string;
  readonly sources: readonly PreparedSource[];
  /** The files and whole directories that it can read in the side under review. Known even with a `fault`. */
  readonly inputs: readonly string[];
  /**
   * A file that is added or deleted can change the render only if it is an input, or is at or below one of these paths.
   * The path "" is the whole repository.
   */
  watched(): string[];
  /** Set when it is already known that there will be no objects. */
  readonly fault: Fault | undefined;
  /** Whether an input is of another branch, tag or commit of this repository, as a remote base may be. */
  readonly readsOtherRevision: boolean;
  /** Whether the output can depend on the cluster's API versions. If not, the key does not either. */
  readonly readsApiVersions: boolean;
  /** Those that its templates name. Unset unless `readsApiVersions`. */
  askedApis?(): Promise<readonly AskedApi[]>;
  /** The argocd-cm settings that its files show it needs. Those that are already set may be left out. */
  readonly neededSettings?: readonly NeededSetting[];
  /** For each plugin or secret tool that was not run, a sentence that says what stands in for it. */
  readonly standIns?: readonly string[];
  /** Some input took a credential to fetch: a source, a value file, a chart's dependency or a remote base. */
  readonly credentialed: boolean;
  /** A rough estimate of the render's milliseconds, from its inputs alone. */
  readonly cost: number;
  /** Set under `diff --all`: `mentions` is always true, so no prefilter spares it a render. */
  readonly skipsNothing?: boolean;
  /** Whether any input matches: files, inline values, fetched charts. True where the inputs cannot be searched. */
  mentions(test: TextTest): Promise<boolean>;
  /** Like `mentions`, for when there is no render to look at. It searches under `diff --all` too, and is true if an input may be missing. */
  mayHold(pattern: RegExp): Promise<boolean>;
  /**
   * The objects in order, from the cache or the renderers. Rejects with a Fault. With `only`, a document whose text does
   * not match may be left out unparsed; the rest hold the very same objects as without it.
   */
  render(only?: RegExp): Promise<readonly RenderedObject[]>;
  /** What differs from one render to the next, by object. Renders again only if the inputs can be random. */
  volatile(): Promise<ReadonlyMap<JsonObject, Variation>>;
}

/** Stands for a value, or a part of a string, that is new in every render. */
export const RANDOM = "(random)";

/** How one object differs between renders of the same inputs. */
export interface Variation {
  readonly paths: readonly FieldPath[];
  /** The object with a mark for each random value. It is the same in every render. */
  readonly marked: JsonObject;
}

/** What a file is searched for: a pattern, or a function of its text. */
export type TextTest = RegExp | ((text: string) => boolean);
