import type { Change } from "../model/fleet.ts";

const DATA_FILE = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;
const BY_NAME = /(^|[-_./])values[-_./]|(^|\/)(kustomization\.ya?ml|Chart\.yaml)$|sonnet$|\/templates\//;
const MANIFEST = /^\s*["']?apiVersion["']?\s*:/m;

/** The changed manifests and values files that nothing reads, on merge or on promotion. They are often a mistyped path. */
export async function unreadFiles(change: Change, preview: Change | undefined): Promise<string[]> {
  const candidates = change.changedFiles.filter(
    (path) => DATA_FILE.test(path) && !path.startsWith(".") && change.head.snapshot.entry(path),
  );
  if (candidates.length === 0) return [];
  const read = new Set<string>();
  for (const { roots, sets, applications } of [change, preview ?? []]
    .flat()
    .flatMap(({ base, head }) => [...base.instances, ...head.instances])) {
    for (const { inputs } of [...sets, ...[...roots, ...applications].map(({ preparation }) => preparation)]) {
      for (const input of inputs) read.add(input);
    }
  }
  const isRead = (path: string): boolean =>
    read.has(path) || (path !== "" && isRead(path.slice(0, Math.max(0, path.lastIndexOf("/")))));
  const unread = candidates.filter((path) => !isRead(path));
  const { snapshot } = change.head;
  const deployable = await Promise.all(
    unread.map(async (path) => {
      const entry = snapshot.resolve(path);
      return BY_NAME.test(path) || (entry?.kind === "file" && MANIFEST.test(await snapshot.text(entry)));
    }),
  );
  return unread.filter((_, index) => deployable[index]);
}
