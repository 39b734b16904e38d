import { readableText } from "../git/readable-text.ts";
import type { Change } from "../model/fleet.ts";
import { inputsOf, isAmong } from "./inputs.ts";

const DATA_FILE = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;
const BY_NAME = /(^|[-_./])values[-_./]|(^|\/)(kustomization\.ya?ml|Chart\.yaml)$|sonnet$|\/templates\//;
const MANIFEST = /^\s*["']?apiVersion["']?\s*:/m;

/** The changed manifests and values files that nothing reads, on merge or on promotion. They are often a mistyped path. */
export async function unreadFiles(change: Change, preview: Change | undefined): Promise<string[]> {
  const candidates = change.changedFiles.filter(
    (path) => DATA_FILE.test(path) && !path.startsWith(".") && change.head.snapshot.entry(path),
  );
  if (candidates.length === 0) return [];
  const fleets = [change, preview ?? []].flat().flatMap(({ head, base }) => [head, base]);
  let unread = candidates;
  for (const instance of fleets.flatMap(({ instances }) => instances)) {
    if (unread.length === 0) break;
    const inputs = inputsOf(instance);
    unread = unread.filter((path) => !isAmong(path, inputs));
  }
  const { snapshot } = change.head;
  const deployable = await Promise.all(
    unread.map(async (path) => {
      const entry = snapshot.resolve(path);
      return (
        BY_NAME.test(path) || (entry?.kind === "file" && MANIFEST.test((await readableText(snapshot, entry)) ?? ""))
      );
    }),
  );
  return unread.filter((_, index) => deployable[index]);
}
