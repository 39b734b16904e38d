import type { App } from "../model/fleet.ts";
import type { TextTest } from "../model/rendering.ts";
import { mentioning, NAMES_SECRET } from "../queries/prefilters.ts";
import { hashOf } from "../system/hash.ts";
import { openValueReader, specTextOf, type ValueReader } from "./applications.ts";
import { type Fragments, fragmentsOfValue, patternsFor } from "./fragments.ts";
import { MAY_NAME_CREDENTIAL } from "./keys.ts";
import { secretValuesInText } from "./text-values.ts";

/** Applications that a command has no other reason to render. A result may still hold a copy of their secret values. */
export interface UntouchedApps {
  /** From `secretDigestsOf`, if they were recorded. Then `load` is called only when one of them is in the result. */
  readonly digests?: readonly string[] | undefined;
  load(): Promise<readonly App[]>;
}

/** Searching inputs for more fragments than these takes longer than rendering every Application that has a Secret. */
const MOST_FRAGMENTS = 2000;
const KUSTOMIZATION = /^apiVersion: *["']?kustomize\.config\./m;
/** A kustomization fills a Secret with a patch of its data, a generator's literals, a replacement or a chart's values. */
const KUSTOMIZATION_WITH_VALUES = /\b(?:data|stringData|literals|sourceValue|helmChart\w*|generators)\b/;
const MANIFEST_FIELDS = [/^apiVersion: *["']?(?!builtin)\w/m, /^kind: *["']?[A-Z]/m, /^metadata:/m];
/** An object that only kustomize reads, or a template that others can include. */
const MANIFEST_WITH_VALUES = /\/local-config\b|\{\{-?\s*(?:define|block)\b/m;

/** Plain data that tells whether a text may hold one of these Applications' secret values. Renders those with Secrets. */
export async function secretDigestsOf(apps: readonly App[]): Promise<string[]> {
  const values = await valuesOf(apps, await mentioning(apps, NAMES_SECRET), openValueReader());
  return [...new Set([...values].flatMap(fragmentsOfValue))].map(digestOf);
}

/** The secret values of untouched Applications that share a fragment with a result, each with its own fragments. */
export async function copiedValues(
  untouched: readonly UntouchedApps[],
  { all, addsCredential }: Fragments,
  reader: ValueReader,
): Promise<Map<string, string[]>> {
  if (all.size === 0) return new Map();
  const fragments = [...all];
  const wanted = new Set(untouched.some(({ digests }) => digests?.length) ? fragments.map(digestOf) : []);
  const candidates = untouched.filter(({ digests }) => digests?.some((digest) => wanted.has(digest)) ?? true);
  const apps = (await Promise.all(candidates.map((candidate) => candidate.load()))).flat();
  if (apps.length === 0) return new Map();

  const patterns = fragments.length > MOST_FRAGMENTS ? undefined : patternsFor(fragments);
  const withSecrets = await mentioning(apps, NAMES_SECRET);
  const toRender =
    patterns && !addsCredential ? await mentioning(withSecrets, inputTestFor(all, patterns)) : withSecrets;
  const toRead = apps.filter((app) => {
    const written = specTextOf(app);
    if (!MAY_NAME_CREDENTIAL.test(written)) return false;
    const text = written.replace(/\\(.)/g, (_, escaped: string) => (escaped === "n" ? "\n" : escaped));
    return patterns?.some((pattern) => pattern.test(text)) ?? true;
  });
  const values = [...(await valuesOf(toRead, toRender, reader))].map(
    (value) => [value, fragmentsOfValue(value)] as const,
  );
  return new Map(values.filter(([, own]) => own.some((fragment) => all.has(fragment))));
}

/**
 * Whether a file may give a Secret one of the fragments. The manifest of some other object can get into a Secret only
 * as a whole file, so only what would be secret in that file counts. A word such as `topologySpreadConstraints` does not.
 */
function inputTestFor(fragments: ReadonlySet<string>, patterns: readonly RegExp[]): TextTest {
  const holdsAny = (text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const isSecretInFile = (line: string): boolean =>
    holdsAny(line) &&
    secretValuesInText(line, "unknown", "file")
      .flatMap(fragmentsOfValue)
      .some((fragment) => fragments.has(fragment));
  return (text) =>
    holdsAny(text) &&
    text
      .split(/^---/m)
      .some((document) => (mayFillSecret(document) ? holdsAny(document) : document.split("\n").some(isSecretInFile)));
}

function mayFillSecret(document: string): boolean {
  if (NAMES_SECRET.test(document)) return true;
  if (KUSTOMIZATION.test(document)) return KUSTOMIZATION_WITH_VALUES.test(document);
  // A patch with a target may state any kind.
  const mayPatch = /^(?:data|stringData):/m.test(document) && !/^kind: *["']?ConfigMap\b/m.test(document);
  return mayPatch || MANIFEST_WITH_VALUES.test(document) || !MANIFEST_FIELDS.every((field) => field.test(document));
}

async function valuesOf(toRead: readonly App[], toRender: readonly App[], reader: ValueReader): Promise<Set<string>> {
  const rendered = await Promise.all(toRender.map((app) => reader.ofSecrets(app)));
  return new Set([...toRead.flatMap((app) => reader.ofSpec(app)), ...rendered.flat()]);
}

/** Short, since two fragments that share it only cost a search. */
function digestOf(fragment: string): string {
  return hashOf(fragment).slice(0, 8);
}
