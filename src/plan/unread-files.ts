import { readableText } from "../git/readable-text.ts";
import type { Change } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { inputsOf, isAmong } from "./inputs.ts";

const DATA_FILE = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;
const BY_NAME = /(^|[-_./])values[-_./]|(^|\/)(kustomization\.ya?ml|Chart\.yaml)$|sonnet$|\/templates\//;
const MANIFEST = /^\s*["']?apiVersion["']?\s*:/m;

/** The changed manifests and values files that nothing reads, on merge or on promotion. They are often a mistyped path. */
export async function unreadFiles(change: Change, preview: Change | undefined): Promise<string[]> {
  const { snapshot } = change.head;
  const candidates = change.changedFiles.filter((path) => DATA_FILE.test(path) && snapshot.entry(path));
  const unread = unreadAmong(candidates, change, preview);
  const deployable = await Promise.all(unread.map((path) => isDeployable(path, snapshot)));
  return unread.filter((_, index) => deployable[index]);
}

export function unreadAmong(paths: readonly string[], change: Change, preview: Change | undefined): string[] {
  const fleets = [change, preview ?? []].flat().flatMap(({ head, base }) => [head, base]);
  let unread = paths.filter((path) => !path.startsWith("."));
  for (const instance of fleets.flatMap(({ instances }) => instances)) {
    if (unread.length === 0) break;
    const inputs = inputsOf(instance);
    unread = unread.filter((path) => !isAmong(path, inputs));
  }
  return unread;
}

export async function isDeployable(path: string, snapshot: Snapshot): Promise<boolean> {
  if (!DATA_FILE.test(path)) return false;
  const entry = snapshot.resolve(path);
  return BY_NAME.test(path) || (entry?.kind === "file" && MANIFEST.test((await readableText(snapshot, entry)) ?? ""));
}
