// Searches Applications' files for what their Secrets may hold. A change that adds a workload has dozens of the fragments
// that fragments.ts describes. Most, such as `serviceaccounts/token`, appear in every Role, but cannot get into a Secret.

import type { App } from "../model/fleet.ts";
import { mentioning, NAMES_SECRET } from "../queries/prefilters.ts";
import { fragmentsOfValue } from "./fragments.ts";
import { secretValuesInObject } from "./object-values.ts";

/** These can copy a field of any manifest into a Secret. The last is a chart whose values look like a manifest. */
const COPIES_FIELDS =
  /\b(?:replacements|vars)["']?:|\bReplacementTransformer\b|\bfromYaml|\bstd\.parseYaml\b|\.Values\.(?:apiVersion|kind|metadata|spec)\b/;
const MANIFEST_FIELDS = [/^apiVersion: *["']?(?!builtin)\w/m, /^kind: *["']?[A-Z]/m, /^metadata:/m];
/** A kustomize patch can set a Secret's data while it names another kind, or patch a Secret inside another object. */
const HAS_DATA = /\b(?:data|stringData)["']?:/;
const KUSTOMIZATION = /^apiVersion: *["']?kustomize\.config\./m;
/** A kustomization fills a Secret with a patch of its data, a generator's literals, or a chart's values. */
const KUSTOMIZATION_WITH_VALUES = /\b(?:data|stringData|literals|helmChart\w*|generators|transformers)\b/;
const CRD = /^kind: *["']?CustomResourceDefinition\b/m;
const DEFINES_TEMPLATE = /\{\{-?\s*(?:define|block)\b/;
/**
 * These count in any manifest. A `{{ }}` action can set a variable that a Secret further down uses. A `value` may be a
 * container's password, which `isSecretAsFile` misses where actions keep the YAML from parsing.
 */
const ACTION_OR_VALUE = /\{\{[^]*?(?:\}\}|$)|\bvalue["']?:\s*[^{\n]*/g;

/** The Applications whose files may give a Secret one of the fragments, which the patterns find. */
export async function mayHoldInSecrets(
  apps: readonly App[],
  fragments: ReadonlySet<string>,
  patterns: readonly RegExp[],
): Promise<App[]> {
  const holdsAny = (text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const isSecretAsFile = (document: string): boolean =>
    secretValuesInObject({ apiVersion: "v1", kind: "Secret", stringData: { "file.yaml": document } })
      .flatMap(fragmentsOfValue)
      .some((fragment) => fragments.has(fragment));
  // Another object's manifest can still be put into a Secret whole.
  const givesAny = (document: string): boolean =>
    holdsAny(document) &&
    (!isOfOtherObject(document) ||
      (document.match(ACTION_OR_VALUE) ?? []).some(holdsAny) ||
      (!CRD.test(document) && isSecretAsFile(document)));

  const holding = await mentioning(apps, holdsAny);
  const found = await Promise.all([
    mentioning(holding, COPIES_FIELDS),
    mentioning(holding, (text) => (DEFINES_TEMPLATE.test(text) ? holdsAny(text) : text.split(/^---/m).some(givesAny))),
  ]);
  return [...new Set(found.flat())];
}

/** Whether a YAML document is a manifest or a kustomization that says nothing about a Secret's data. */
function isOfOtherObject(document: string): boolean {
  if (NAMES_SECRET.test(document) || (HAS_DATA.test(document) && !CRD.test(document))) return false;
  if (KUSTOMIZATION.test(document)) return !KUSTOMIZATION_WITH_VALUES.test(document);
  return MANIFEST_FIELDS.every((field) => field.test(document));
}
