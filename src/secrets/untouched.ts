import type { App } from "../model/fleet.ts";
import { mentioning, NAMES_SECRET } from "../queries/prefilters.ts";
import { hashOf } from "../system/hash.ts";
import { openValueReader, specTextOf, type ValueReader } from "./applications.ts";
import { type Fragments, fragmentsOfValue, patternsFor } from "./fragments.ts";
import { mayHoldInSecrets } from "./inputs.ts";

/** Applications that a command has no other reason to render. A result may still hold a copy of their secret values. */
export interface UntouchedApps {
  /** From `secretDigestsOf`, if they were recorded. Then `load` is called only when one of them is in the result. */
  readonly digests?: readonly string[] | undefined;
  load(): Promise<readonly App[]>;
}

/** Searching inputs for more fragments than these takes longer than rendering every Application that has a Secret. */
const MOST_FRAGMENTS = 2000;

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
  const toRender = patterns && !addsCredential ? await mayHoldInSecrets(withSecrets, all, patterns) : withSecrets;
  const toRead = apps.filter((app) => {
    const text = specTextOf(app).replace(/\\(.)/g, (_, escaped: string) => (escaped === "n" ? "\n" : escaped));
    return patterns?.some((pattern) => pattern.test(text)) ?? true;
  });
  const values = [...(await valuesOf(toRead, toRender, reader))].map(
    (value) => [value, fragmentsOfValue(value)] as const,
  );
  return new Map(values.filter(([, own]) => own.some((fragment) => all.has(fragment))));
}

async function valuesOf(toRead: readonly App[], toRender: readonly App[], reader: ValueReader): Promise<Set<string>> {
  const rendered = await Promise.all(toRender.map((app) => reader.ofSecrets(app)));
  return new Set([...toRead.flatMap((app) => reader.ofSpec(app)), ...rendered.flat()]);
}

/** Short, since two fragments that share it only cost a search. */
function digestOf(fragment: string): string {
  return hashOf(fragment).slice(0, 8);
}
