import { differingPaths } from "../../model/fields.ts";
import type { Change } from "../../model/fleet.ts";
import { editsOf, firstEditIn } from "../edits.ts";
import { ignoredEdits } from "../ignored/differences.ts";
import { droppedInlineValues, newlySkippedValueFiles } from "../ignored/helm-values.ts";
import { unwrittenUpdates } from "../ignored/set-updates.ts";
import { changedInputs } from "../locate/changed-inputs.ts";
import type { Observation, Rule, Subject } from "../rule.ts";
import { pairOf, type RenderedPair, renderedPair } from "../sides.ts";

export const rule: Rule = {
  inspect: droppedInlineValues,

  async compare(pair, { change }) {
    const sides = await renderedPair(pair);
    if (!sides) return [];
    return [
      ...newlySkippedValueFiles(sides.base, sides.head),
      ...(await ignoredEdits(sides)),
      ...(await withoutEffect(sides, change)),
    ];
  },

  /** An Application whose every edit is ignored is not affected, so `compare` would never see it. */
  compareInstance: (_base, head, { change }) =>
    head.applications.flatMap((app) => {
      const base = pairOf(app, change)?.base;
      return base ? unwrittenUpdates(base, app) : [];
    }),
};

/** Every clean refactor is such an edit too, so this is only a notice. */
async function withoutEffect(sides: RenderedPair, change: Change): Promise<Observation[]> {
  const { base, head } = sides;
  const { edited, addsOrRemoves } = await editsOf(sides);
  if (edited.length > 0 || addsOrRemoves) return [];
  const notice = (what: string, subject: Subject): Observation[] => {
    const message = `The edit to ${what} changes nothing that this Application renders. If it was meant to, look for a mistyped key or a later value that overrides it.`;
    return [{ rule: "ignored-change", severity: "notice", message, identity: "no effect", owner: head, subject }];
  };

  const isOption = (step: string | number): boolean => step === "helm" || step === "kustomize" || step === "jsonnet";
  const option = differingPaths(base.manifest, head.manifest).find((path) => path[0] === "spec" && path.some(isOption));
  if (option) return notice("the source's options", { definition: head.definition, path: option });
  const [file] = changedInputs(head.preparation, change);
  const location = file === undefined ? undefined : await firstEditIn(file, change);
  return location ? notice(location.file, { location }) : [];
}
