import path from "node:path";
import { parseYaml } from "../kubernetes/yaml/index.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { asFault } from "../support/errors.ts";
import { isEqual } from "../support/json.ts";

/** The archives under a chart's `charts/` that hold another edition of a subchart which is also there unpacked. */
export async function duplicateSubcharts(
  snapshot: Snapshot,
  chart: string,
): Promise<{ name: string; archive: string }[]> {
  const folder = snapshot.resolve(path.posix.join(chart, "charts"));
  if (folder?.kind !== "directory") return [];
  const duplicates: { name: string; archive: string }[] = [];
  for (const archive of snapshot.children(folder.path)) {
    const name = /^(.+?)-v?\d+\.\d+.*\.tgz$/.exec(archive.name)?.[1];
    const unpacked = name === undefined ? undefined : snapshot.resolve(`${folder.path}/${name}`);
    if (unpacked?.kind !== "directory" || archive.kind !== "file") continue;
    if (await differ(snapshot, { archive, unpacked })) duplicates.push({ name: unpacked.name, archive: archive.path });
  }
  return duplicates;
}

async function differ(
  snapshot: Snapshot,
  { archive, unpacked }: { archive: TreeEntry; unpacked: TreeEntry },
): Promise<boolean> {
  const { readTar } = await import("../git/tar.ts");
  try {
    const files = (await readTar(await snapshot.read(archive), archive.path)).filter(({ kind }) => kind === "file");
    const packed = new Map(files.map((file) => [file.path.slice(file.path.indexOf("/") + 1), file.content]));
    const loose = snapshot.descendants(unpacked.path).filter(({ kind }) => kind === "file");
    const present = new Map(loose.map((entry) => [entry.path.slice(unpacked.path.length + 1), entry]));
    for (const name of new Set([...packed.keys(), ...present.keys()])) {
      if (!/^(Chart\.yaml$|values\.yaml$|templates\/|crds\/)/.test(name)) continue;
      const [content, entry] = [packed.get(name), present.get(name)];
      if (!content || !entry) return true;
      // `helm package` writes Chart.yaml out anew.
      const isSame =
        name === "Chart.yaml"
          ? isEqual(parseYaml(content.toString()), parseYaml(await snapshot.text(entry)))
          : content.equals(await snapshot.read(entry));
      if (!isSame) return true;
    }
  } catch (error) {
    // Helm has read the chart already, so an archive that we cannot read is one that it ignores.
    asFault(error);
  }
  return false;
}
