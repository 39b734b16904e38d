import { parseQuantity } from "../kubernetes/quantity.ts";
import type { Problem } from "../kubernetes/server/problem.ts";
import type { App, Resource } from "../model/fleet.ts";
import { stringAt, valueAt } from "../model/json.ts";
import { ask, BY_ID, entriesOf, wholeCluster } from "./neighbours.ts";

const SIZE = ["spec", "resources", "requests", "storage"];

/** A claim grows only if its class allows that. A class that git does not hold gets the benefit of the doubt. */
export async function growthProblems(app: App, before: Resource, after: Resource): Promise<Problem[]> {
  if (after.group !== "" || after.kind !== "PersistentVolumeClaim") return [];
  const [old, size] = [before, after].map(({ object }) => parseQuantity(valueAt(object, ...SIZE)));
  const className = stringAt(after.object, "spec", "storageClassName");
  if (old === undefined || size === undefined || size <= old || className === undefined) return [];
  const storageClass = className ? await storageClassNamed(className, app) : undefined;
  if (className && (!storageClass || storageClass.object.allowVolumeExpansion === true)) return [];
  const cause = className ? `its StorageClass ${className} lacks allowVolumeExpansion: true` : "it has no StorageClass";
  return [{ path: SIZE, requirement: `cannot grow, as ${cause}`, about: "value", refused: true }];
}

async function storageClassNamed(name: string, app: App): Promise<Resource | undefined> {
  const question = {
    indexer: BY_ID,
    key: `storage.k8s.io/StorageClass//${name}`,
    clues: ["storage.k8s.io", "provisioner"],
  };
  const own = (await entriesOf(app, BY_ID)).get(question.key)?.[0];
  return own ?? (await ask(wholeCluster(app.instance, app.cluster.id), app, question))[0]?.value;
}
