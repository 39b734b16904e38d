import type { App, Instance } from "../model/fleet.ts";
import { groupBy } from "../model/memo.ts";
import { MAY_CONCERN_ARGO_CD, NAMES_CRD } from "../model/signs.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { inputsOf } from "./inputs.ts";

/**
 * An Application that gives its instance nothing: no children, projects, settings or CRDs. So a walk that leaves some
 * out finds all else just as a whole one would. Paths are indexes in the summary's `inputs`, since many share each.
 */
export interface Leaf {
  /** Its index in the summary's `applications`. */
  readonly application: number;
  readonly inputs: readonly number[];
  /** Where it deploys. */
  readonly cluster: string;
  readonly namespace: string | undefined;
  /** The plain file that gives a root this Application and nothing else. */
  readonly file: number | undefined;
}

export async function leavesOf(instance: Instance, indexes: ReadonlyMap<string, number>): Promise<Leaf[]> {
  const files = await soleFilesOf(instance);
  const leaves = instance.applications.map(async (app, application): Promise<Leaf | never[]> => {
    if (!(await isLeaf(app))) return [];
    const { preparation, cluster, manifest, definition } = app;
    const file = definition.rendered && files.get(definition.rendered);
    return {
      application,
      inputs: preparation.inputs.flatMap((path) => indexes.get(path) ?? []),
      cluster: cluster.id,
      namespace: manifest.spec.destination.namespace,
      file: file === undefined ? undefined : indexes.get(file),
    };
  });
  return (await Promise.all(leaves)).flat();
}

/** The inputs whose edit can do more than change what leaves render. */
export async function trunkOf({ roots, sets, applications }: Instance, snapshot: Snapshot): Promise<string[]> {
  const areLeaves = await Promise.all(applications.map(isLeaf));
  // A fault has a finding, which an edit may move or end. One that follows a branch may get a promotion's preview.
  const others = applications.filter(
    ({ preparation, branch }, index) => !areLeaves[index] || preparation.fault || branch,
  );
  // Of a folder, a generator takes only the name. But what is unknown of a set weighs more once its folders are edited.
  const reading = sets.map((set) =>
    set.fault || set.gaps.length > 0
      ? set
      : { ...set, inputs: set.inputs.filter((path) => snapshot.entry(path)?.kind !== "directory") },
  );
  return [...inputsOf({ roots, sets: reading, applications: others })];
}

export async function isLeaf({ preparation, rivals, manifest, instance }: App): Promise<boolean> {
  if (rivals.length > 0) return false;
  const { namespace } = instance.settings;
  // The settings of an Argo CD that does not render are read from its sources.
  if (preparation.fault) return (manifest.spec.destination.namespace || namespace) !== namespace;
  return !(await preparation.mentions(MAY_CONCERN_ARGO_CD)) && !(await preparation.mentions(NAMES_CRD));
}

/** By object, the plain files of this side in which the roots find that one object only. */
async function soleFilesOf({ roots }: Instance): Promise<Map<object, string>> {
  const own = roots.filter(({ fault, preparation }) => !fault && preparation.sources[0]?.fetched?.local === "side");
  const objects = (await Promise.all(own.map(({ preparation }) => preparation.render()))).flat();
  const byFile = groupBy(objects, ({ file, line }) => (line === undefined ? undefined : file));
  return new Map([...byFile].flatMap(([file, [only, another]]) => (file && only && !another ? [[only, file]] : [])));
}
