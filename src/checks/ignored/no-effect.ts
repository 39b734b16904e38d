import { differingPaths } from "../../model/fields.ts";
import type { Change, Pair } from "../../model/fleet.ts";
import { remember } from "../../model/memo.ts";
import { changesObjects, firstEditIn } from "../edits.ts";
import { changedInputs } from "../locate/changed-inputs.ts";
import type { Observation, Subject } from "../rule.ts";
import { type RenderedPair, renderedPair } from "../sides.ts";

const readersByFile = new WeakMap<Change, Map<string, Pair[]>>();
const effects = new WeakMap<readonly Pair[], Promise<boolean>>();

/** Every clean refactor is such an edit too, so this is only a notice. */
export async function withoutEffect(sides: RenderedPair, change: Change): Promise<Observation[]> {
  const { base, head } = sides;
  if (await changesObjects(sides)) return [];
  const notice = (what: string, subject: Subject): Observation[] => {
    const message = `The edit to ${what} changes nothing that this Application renders. If it was meant to, look for a mistyped key or a later value that overrides it.`;
    return [{ rule: "ignored-change", severity: "notice", message, identity: "no effect", owner: head, subject }];
  };

  const isOption = (step: string | number): boolean => step === "helm" || step === "kustomize" || step === "jsonnet";
  const option = differingPaths(base.manifest, head.manifest).find((path) => path[0] === "spec" && path.some(isOption));
  if (option) return notice("the source's options", { definition: head.definition, path: option });
  const [file] = changedInputs(head.preparation, change);
  if (file === undefined || (await changesAnyApplication(file, change))) return [];
  const location = await firstEditIn(file, change);
  return location ? notice(location.file, { location }) : [];
}

/** An edit to a shared file is often meant for only some of its readers. */
function changesAnyApplication(file: string, change: Change): Promise<boolean> {
  const readers = remember(readersByFile, change, () => indexReaders(change)).get(file) ?? [];
  return remember(effects, readers, async () => {
    for (const pair of readers) {
      const sides = await renderedPair(pair);
      if (!sides || (await changesObjects(sides))) return true;
    }
    return false;
  });
}

function indexReaders(change: Change): Map<string, Pair[]> {
  const readers = new Map<string, Pair[]>();
  for (const pair of change.pairs) {
    if (!pair.affected || !pair.head) continue;
    for (const file of changedInputs(pair.head.preparation, change)) remember(readers, file, () => []).push(pair);
  }
  return readers;
}
