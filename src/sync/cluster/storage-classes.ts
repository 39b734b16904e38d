import { parseQuantity } from "../../kubernetes/quantity.ts";
import type { Problem } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { stringAt, valueAt } from "../../support/json.ts";
import { type Indexer, indexOfApp, searchApps, wholeCluster } from "./search.ts";

const SIZE = ["spec", "resources", "requests", "storage"];
const DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";

/** By name, and the default one also under its annotation. */
const CLASSES: Indexer<Resource> = (resources) =>
  resources
    .filter(({ group, kind }) => group === "storage.k8s.io" && kind === "StorageClass")
    .flatMap((each) => {
      const isDefault = stringAt(each.object, "metadata", "annotations", DEFAULT_CLASS) === "true";
      return [each.name, ...(isDefault ? [DEFAULT_CLASS] : [])].map((key) => [key, each] as const);
    });

/** A claim grows only if its class allows that. A class that git does not hold gets the benefit of the doubt. */
export async function growthProblems(app: App, before: Resource, after: Resource): Promise<Problem[]> {
  if (after.group !== "" || after.kind !== "PersistentVolumeClaim") return [];
  const [old, size] = [before, after].map(({ object }) => parseQuantity(valueAt(object, ...SIZE)));
  const className = stringAt(after.object, "spec", "storageClassName");
  if (old === undefined || size === undefined || size <= old || className === undefined) return [];
  const storageClass = className ? await storageClassOf(after, app) : undefined;
  if (className && (!storageClass || storageClass.object.allowVolumeExpansion === true)) return [];
  const cause = className ? `its StorageClass ${className} lacks allowVolumeExpansion: true` : "it has no StorageClass";
  return [{ path: SIZE, requirement: `cannot grow, as ${cause}`, about: "value", refused: true }];
}

/** The class that a claim names, else the cluster's default; undefined if git does not hold it. */
export async function storageClassOf(claim: Resource, app: App): Promise<Resource | undefined> {
  const key = stringAt(claim.object, "spec", "storageClassName") ?? DEFAULT_CLASS;
  const query = { indexer: CLASSES, key, terms: ["storage.k8s.io", "provisioner"] };
  const own = (await indexOfApp(app, CLASSES)).get(key)?.[0];
  return own ?? (await searchApps(wholeCluster(app.instance, app.cluster.id), app, query))[0]?.value;
}
