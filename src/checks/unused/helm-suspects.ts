// Picks the Helm values that a change may have left unread, from the chart's text alone. A render then decides.

import type { Change } from "../../model/fleet.ts";
import type { HelmValues, ValuePath, ValuesLayer } from "../../model/helm-values.ts";
import { isWithinField } from "../../support/fields.ts";
import { type FieldPath, isEqual, isObject, type Json, valueAt } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { wholeWords } from "../../support/regexp.ts";
import { readSourceFile } from "../../trace/outline/file.ts";
import { fieldPathOf, nodesUnder } from "../../trace/outline/node.ts";
import { idOf, idsIn, keysOf, knownPaths, misspeltKey, nearbyPath, useOf, type ValueKey } from "./value-keys.ts";

export interface Suspect {
  /** `added`: the change sets the key. `dropped`: it was set before, and the chart changed. */
  readonly cause: "added" | "dropped";
  readonly key: ValueKey;
  readonly layer: ValuesLayer;
  /** The key beside it that it is a misspelling of. */
  readonly spelling: string | undefined;
  /** Otherwise, another path that was likely meant. */
  readonly nearby: ValuePath | undefined;
}

type Touched = Pick<Suspect, "cause" | "key" | "layer">;

/** Only the outermost of nested keys, each in the layer that wins. */
export async function suspectsIn(head: HelmValues, base: HelmValues | undefined, change: Change): Promise<Suspect[]> {
  const touched = await touchedKeys(head, base, change);
  if (touched.length === 0) return [];

  const [reads, defaults, layers] = await Promise.all([head.reads(), head.defaults(), head.layers()]);
  const [known, inDefaults] = [once(() => knownPaths(reads, defaults)), once(() => idsIn(defaults))];
  const inBaseDefaults = once(async () => idsIn((await base?.defaults()) ?? []));
  const templated = once(() => actionsAmong([...defaults, ...layers.map(({ values }) => values)]).join("\n"));
  const suspects: Suspect[] = [];
  for (const { cause, key, layer } of touched) {
    const { path } = key;
    const use = useOf(path, reads);
    if (use === "named" || suspects.some((outer) => isWithinField(path, outer.key.path))) continue;
    if (use === "possibly" && inDefaults().has(key.id)) continue;
    if (cause === "dropped" && use === "possibly" && !(await inBaseDefaults()).has(key.id)) continue;
    if (cause === "dropped" && base && useOf(path, await base.reads()) === "never") continue;
    // `tpl` can run one value as a template that reads another.
    if (wholeWords(path.slice(-1)).test(templated())) continue;

    const spelling = misspeltKey(path, known());
    const nearby = spelling === undefined ? nearbyPath(path, known()) : undefined;
    // A free-form map takes any key, and `global` is given to every chart alike.
    if (cause === "added" && (use === "possibly" || path[0] === "global") && spelling === undefined) continue;
    // A chart that is being written, or is vendored, has spare defaults. One matters if a template reads a similar key
    // that has no default.
    const meant = spelling === undefined ? nearby : [...path.slice(0, -1), spelling];
    const isSpare = !meant || valueAt(layer.values, ...meant) !== undefined;
    if (isOwnDefault({ key, layer }, head) && !isSameChart(head, base) && isSpare) continue;
    suspects.push({ cause, key, layer, spelling, nearby });
  }
  return suspects;
}

/** The keys that are worth following through the templates. Most changes have none. */
async function touchedKeys(head: HelmValues, base: HelmValues | undefined, change: Change): Promise<Touched[]> {
  if (isSameChart(head, base) && head.layersDigest && head.layersDigest() === base?.layersDigest?.()) return [];
  const [layers, baseLayers = []] = await Promise.all([head.layers(), base?.layers()]);
  const all: Touched[] = [];
  for (const layer of layers.toReversed()) {
    if (layer.type === "defaults" && layer.file === undefined) continue;
    const added = new Set(await addedKeys(layer, baseLayers, change));
    for (const key of base && !isSameChart(head, base) ? keysOf(layer.values) : added) {
      if (!isEmpty(key.value)) all.push({ cause: added.has(key) ? "added" : "dropped", key, layer });
    }
  }
  if (all.length === 0) return [];

  const defaults = await head.defaults();
  const ofSubcharts = defaults.slice(1);
  const isUnderReview = layers.some(({ type, file }) => type === "defaults" && file !== undefined);
  return all.filter(({ cause, key, layer }) => {
    if (cause === "added") {
      const others = layer.type === "defaults" ? ofSubcharts : defaults;
      return !others.some((values) => isEqual(valueAt(values, ...key.at), key.value));
    }
    // A published chart that still offers a key is taken at its word.
    const published = isUnderReview ? ofSubcharts : defaults;
    return !isOwnDefault({ key, layer }, head) && !published.some((values) => offers(values, key.at));
  });
}

function isSameChart(head: HelmValues, base: HelmValues | undefined): boolean {
  return base?.templatesDigest() === head.templatesDigest();
}

/** Whether it is the chart's own default, and not what a wrapper chart gives a subchart. */
function isOwnDefault({ key, layer }: Omit<Touched, "cause">, { subcharts }: HelmValues): boolean {
  return layer.type === "defaults" && !subcharts.includes(key.path[0] ?? "");
}

/** Whether the defaults have a key, or an empty map or a list for the user to fill that holds it. */
function offers(defaults: Json | undefined, [step, ...below]: FieldPath): boolean {
  if (step === undefined) return defaults !== undefined;
  const inner = valueAt(defaults, step);
  return Array.isArray(inner) || (below.length > 0 && isEqual(inner, {})) || offers(inner, below);
}

/** The keys that neither this file nor any of the source's layers had at the base. */
async function addedKeys(layer: ValuesLayer, baseLayers: readonly ValuesLayer[], change: Change): Promise<ValueKey[]> {
  const { type, file, values } = layer;
  const isEdited = file === undefined ? type !== "file" : change.changedFiles.includes(file);
  if (!isEdited || baseLayers.some((earlier) => isEqual(earlier.values, values))) return [];
  const alike = baseLayers.filter((earlier) => (earlier.type === "defaults") === (type === "defaults"));
  const before = idsIn(alike.map((earlier) => earlier.values));
  if (file !== undefined && !alike.some((earlier) => earlier.file === file)) {
    const documents = (await readSourceFile(change.base.snapshot, file))?.documents ?? [];
    for (const node of documents.flatMap(nodesUnder)) before.add(idOf(fieldPathOf(node)));
  }
  return keysOf(values).filter(({ id }) => !before.has(id));
}

function isEmpty(value: Json): boolean {
  if (isObject(value) || Array.isArray(value)) return Object.values(value).every((item = null) => isEmpty(item));
  return value === null || value === "";
}

/** The template actions in the strings at any depth. */
function actionsAmong(value: Json | undefined): string[] {
  if (typeof value === "string") return value.match(/\{\{[^{}]*\}\}/g) ?? [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(actionsAmong) : [];
}
