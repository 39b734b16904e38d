import type { Omission } from "../discovery/omission.ts";
import type { App, Instance } from "../model/fleet.ts";
import { groupBy, once } from "../model/memo.ts";
import { isLeaf, type Leaf } from "./leaves.ts";
import { groundsOf, type Summary } from "./summaries.ts";

/** A walk of the part of an instance that an edit reaches. */
export interface Narrowing {
  readonly omission: Omission;
  /** The same Applications, by their indexes in the summary. */
  readonly omitted: ReadonlySet<number>;
  /** Whether a side's walk bears it out. An edit can make a parent of a leaf. */
  holdsFor(instance: Instance): Promise<boolean>;
}

/** A check that misses something has the plan made again. Leaving out fewer than this for each leaf edited is not worth that. */
const LEAST_OMITTED = 5;

/** Undefined unless only leaves read the edited inputs, which are given by index. */
export function narrow(summary: Summary, edited: ReadonlySet<number>, onMiss: () => void): Narrowing | undefined {
  const isEdited = (inputs: readonly number[]): boolean => inputs.some((input) => edited.has(input));
  if (isEdited(summary.trunk)) return undefined;
  const reached = summary.leaves.filter(({ inputs }) => isEdited(inputs));
  // Everyday checks look at the Applications that deploy beside an edited one.
  const namespaces = new Set(reached.map(({ namespace }) => namespace));
  const omitted = summary.leaves.filter(({ namespace }) => !namespaces.has(namespace));
  if (omitted.length < reached.length * LEAST_OMITTED) return undefined;

  const ids = new Set(reached.map(({ application }) => idAt(application, summary)));
  const isStillLeaf = async (app: App): Promise<boolean> => !ids.has(app.id) || isLeaf(app);
  return {
    omission: omissionOf(omitted, summary, onMiss),
    omitted: new Set(omitted.map(({ application }) => application)),
    holdsFor: async (instance) =>
      instance.applications.length + omitted.length === summary.applications.length &&
      groundsOf(instance) === summary.grounds &&
      (await Promise.all(instance.applications.map(isStillLeaf))).every(Boolean),
  };
}

/** `onMiss` is called when a check asks for one of these leaves. */
export function omissionOf(leaves: readonly Leaf[], summary: Summary, onMiss?: () => void): Omission {
  const byNamespace = once(() => groupBy(leaves, ({ namespace }) => namespace));
  const [applications, files] = [new Set<string>(), new Set<string>()];
  for (const leaf of leaves) {
    applications.add(idAt(leaf.application, summary));
    if (leaf.file !== undefined) files.add(summary.inputs[leaf.file] as string);
  }
  return {
    applications,
    files,
    inferred: summary.inferred,
    asked(clusterId, namespace) {
      const near = namespace === undefined ? leaves : byNamespace().get(namespace);
      if (near?.some(({ cluster }) => cluster === clusterId)) onMiss?.();
    },
  };
}

export function idAt(application: number, { applications }: Summary): string {
  const { instance, namespace, name } = applications[application] as Summary["applications"][number];
  return `${instance}/${namespace}/${name}`;
}
