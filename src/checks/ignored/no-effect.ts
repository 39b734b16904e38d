import type { App, Change, Pair } from "../../model/fleet.ts";
import type { Subject } from "../../model/subject.ts";
import { renderedPair, type RenderedPair } from "../../queries/change.ts";
import { differingPaths } from "../../support/fields.ts";
import type { FieldPath } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { listed } from "../../support/wording.ts";
import { changedInputs } from "../../trace/changed-inputs.ts";
import { changesObjects, firstEditIn } from "../edits.ts";
import type { ChangeContext, Observation } from "../rule.ts";

const TOOLS: readonly unknown[] = ["helm", "kustomize", "jsonnet"];

const pairsByEdit = new WeakMap<readonly Pair[], Map<string, Pair[]>>();
const effects = new WeakMap<readonly Pair[], Promise<boolean>>();

/** An edit that changes no rendered object. A refactoring does that on purpose, so this is only a notice. */
export async function withoutEffect(sides: RenderedPair, context: ChangeContext): Promise<Observation[]> {
  const { change } = context;
  const { base, head } = sides;
  if (await changesObjects(sides)) return [];
  // An edit to a shared file or template is often meant for only some of those that it reaches.
  for (const edit of editsAffecting(sides, change)) if (await changesAnyApplication(edit, context)) return [];
  const unknown = ((await head.unknownApis?.()) ?? []).map(({ name }) => name);
  const advice =
    unknown.length > 0
      ? `Its chart asks for ${listed(unknown)}, and was rendered without. If the cluster serves that, add \`apiVersions: [${unknown.join(", ")}]\` to .wetdiff.yaml.`
      : "If it was meant to, look for a mistyped key or a later value that overrides it.";
  const notice = (what: string, subject: Subject): Observation[] => {
    const message = `The edit to ${what} changes nothing that this Application renders. ${advice}`;
    return [{ rule: "ignored-change", severity: "notice", message, identity: "no effect", owner: head, subject }];
  };

  const [option] = editedOptions(base, head);
  if (option) return notice("the source's options", { definition: head.definition, path: option });
  // The files only moved.
  if (base.preparation.key === head.preparation.key) return [];
  const [file] = changedInputs(head.preparation, change);
  const location = file === undefined ? undefined : await firstEditIn(file, change);
  return location ? notice(location.file, { location }) : [];
}

function editedOptions(base: App, head: App): FieldPath[] {
  return differingPaths(base.manifest, head.manifest).filter(
    (path) => path[0] === "spec" && path.some((step) => TOOLS.includes(step)),
  );
}

/** A key for each edit that affects an Application: a file that it reads, or an option that its parent gives it. */
function editsAffecting({ base, head }: Pick<Pair, "base" | "head">, change: Change): string[] {
  const files = [base, head].flatMap((app) => (app ? changedInputs(app.preparation, change) : []));
  if (!base || !head) return files;
  const { parent, rendered } = head.definition;
  const origin = [parent.type === "root" ? parent.path : parent.name, rendered?.file, rendered?.line];
  return [...new Set(files), ...editedOptions(base, head).map((path) => JSON.stringify([origin, path]))];
}

async function changesAnyApplication(edit: string, { change, affectedInFleet }: ChangeContext): Promise<boolean> {
  const pairs = (await affectedInFleet?.()) ?? change.pairs;
  const affectedBy = memoize(pairsByEdit, pairs, () => indexEdits(pairs, change)).get(edit) ?? [];
  return memoize(effects, affectedBy, async () => {
    for (const pair of affectedBy) {
      const sides = await renderedPair(pair);
      if (!sides || (await changesObjects(sides))) return true;
    }
    return false;
  });
}

function indexEdits(pairs: readonly Pair[], change: Change): Map<string, Pair[]> {
  const affectedBy = new Map<string, Pair[]>();
  for (const pair of pairs.filter(({ affected }) => affected)) {
    for (const edit of editsAffecting(pair, change)) memoize(affectedBy, edit, () => []).push(pair);
  }
  return affectedBy;
}
