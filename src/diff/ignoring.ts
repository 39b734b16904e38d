import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import { ignoredPaths, selectPaths } from "../argocd/ignore-differences.ts";
import type { IgnoreRule } from "../config/ignore.ts";
import type { Fold } from "../model/application-change.ts";
import type { App, Resource } from "../model/fleet.ts";
import type { FieldPath } from "../support/json.ts";
import type { FieldEdit } from "./fields.ts";
import type { Folding } from "./object.ts";
import type { ObjectPair } from "./pairing.ts";

/** What the team asked to have folded in one object, by the config's `ignore` and by `ignoreDifferences`. */
export async function ignoringFor(
  pair: ObjectPair,
  apps: readonly App[],
  rules: readonly IgnoreRule[],
): Promise<Folding> {
  const resource = (pair.after ?? pair.before) as Resource;
  const scopes: { fold: Fold; covers: (edit: FieldEdit) => boolean }[] = [];
  for (const [index, rule] of rules.entries()) {
    if (!apps.some((app) => appliesTo(rule, app, resource))) continue;
    const fold: Fold = { reason: "config", rule: index + 1 };
    if (!rule.jsonPointers && !rule.jqPathExpressions) return { whole: fold, foldOf: () => fold };
    scopes.push({ fold, covers: await coverage(pair, ({ object }) => selectPaths(object, rule)) });
  }
  // Both sides must ignore a field, or a pull request could hide its own edit.
  const bySide = await Promise.all(
    apps.map((app) => coverage(pair, (side) => ignoredPaths(side, app.manifest, app.instance.settings))),
  );
  scopes.push({ fold: { reason: "ignore-differences" }, covers: (edit) => bySide.every((covers) => covers(edit)) });
  return { whole: undefined, foldOf: (edit) => scopes.find(({ covers }) => covers(edit))?.fold };
}

function appliesTo(rule: IgnoreRule, app: App, resource: Resource): boolean {
  const target = { instance: app.instance.name, application: app.name };
  return (
    (rule.applications ?? ["*"]).some((glob) => namesApplication(glob, target)) &&
    (["group", "kind", "name"] as const).every((field) => matchesGlob(rule[field] ?? "*", resource[field]))
  );
}

async function coverage(
  { before, after }: ObjectPair,
  select: (resource: Resource) => Promise<FieldPath[]>,
): Promise<(edit: FieldEdit) => boolean> {
  if (!before || !after) return () => false;
  const keyOf = (path: FieldPath): string => path.join("\0");
  const selected = {
    before: new Set((await select(before)).map(keyOf)),
    after: new Set((await select(after)).map(keyOf)),
  };
  return (edit) =>
    (["before", "after"] as const).every(
      (side) => edit[side]?.path.some((_, depth, path) => selected[side].has(keyOf(path.slice(0, depth + 1)))) ?? true,
    );
}
