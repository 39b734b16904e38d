import { certain, RefusedError } from "../support/errors.ts";
import { type Input, textOf } from "./inputs.ts";

// Tells which of a renderer's errors Argo CD would certainly get too. Any other may come from our version of the
// renderer, or from what we assume about the cluster.

/** A template, values file or Chart.yaml that does not parse. A function that is not defined may be another version's. */
const HELM_SYNTAX =
  /parse error at \((?![^]*function "\w+" not defined)|(?:failed to parse|cannot load) \S+: [^]*yaml: /;
/** A template that fails on its values, or prints broken YAML. */
const HELM_EXECUTION = /execution error at \(|nil pointer evaluating|YAML parse error on |values don't meet the spec/;
/** The chart asks about the cluster, or is given a null, which Helm's versions merge differently. */
const DEPENDS_ON_MORE = /\.Capabilities\b|(?::\s*|=)(?:null\b|~\s*$)/m;

/** A file that does not parse, an empty kustomization, an object that stands twice, or a patch with no target. */
const KUSTOMIZE =
  /MalformedYAMLError|kustomization\.yaml is empty|already registered id|no matches for Id|failed to find unique target|no resource matches strategic merge patch/;

export async function isCertainInHelm(stderr: string, files: readonly Input[]): Promise<boolean> {
  if (HELM_SYNTAX.test(stderr)) return true;
  if (!HELM_EXECUTION.test(stderr)) return false;
  return !(await Promise.all(files.map(textOf))).some((text) => DEPENDS_ON_MORE.test(text));
}

export function isCertainInKustomize(stderr: string): boolean {
  return KUSTOMIZE.test(stderr);
}

/** A missing field may be a function that another version's standard library has. */
export function isCertainInJsonnet(stderr: string): boolean {
  return !(stderr.includes("Field does not exist") && /\bstd\.\w/.test(stderr));
}

/** Runs a step that reads nothing but the Application and its files, so that Argo CD would refuse whatever it refuses. */
export async function certainly<T>(step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw error instanceof RefusedError ? certain(error) : error;
  }
}
