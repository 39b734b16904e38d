import { withoutHashSuffix } from "../kubernetes/hash-suffix.ts";
import type { App, Instance, Resource } from "../model/fleet.ts";
import { resourcesOf } from "../queries/change.ts";
import { toJsonText } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { escapeRegExp } from "../support/regexp.ts";

// Asking what a cluster's other Applications render, while rendering as few of them as possible.

/** Files one Application's objects under keys. It must be a constant, as its results are remembered. */
export type Indexer<T> = (resources: readonly Resource[]) => Iterable<readonly [key: string, value: T]>;

type ObjectName = Pick<Resource, "namespace" | "kind" | "name">;

/** Text is matched in any case. */
export type Clue = string | RegExp;

export interface Question<T> {
  readonly indexer: Indexer<T>;
  readonly key: string;
  /** Texts that an Application must mention to have an answer, the most widely shared first. None: ask them all. */
  readonly clues: readonly Clue[];
}

export interface Answer<T> {
  readonly app: App;
  readonly value: T;
}

/** Some Applications of one cluster. */
export interface Neighbourhood {
  readonly apps: readonly App[];
  /** The Applications that mention a sequence of clues. */
  readonly searches: Map<string, Promise<readonly App[]>>;
  readonly indexes: Map<Indexer<unknown>, Promise<Map<string, Answer<unknown>[]>>>;
  /** How many more times an Application may be searched. */
  budget: number;
}

/** About as many searches of an Application's inputs as one render of it costs. */
const SEARCHES_PER_RENDER = 100;

/** Helm allows a release's name 53 characters, and charts cut other names to as few as 52. */
const CUT_NAME_LENGTH = 52;
const SEPARATOR = "[-_.:]";
/** After YAML's or JSON's punctuation, a template's action, or a `printf` verb. */
const VALUE_START = String.raw`(?:(?:^|[:=,[{]|[-&]\w*\s)[ \t]*|["'}\x60]|%[sv])`;
const VALUE_END = String.raw`(?:[ \t]*(?:$|[:,#\]}])|["'{%$\x60])`;

const neighbourhoods = new WeakMap<Instance, Map<string, Neighbourhood>>();
const entriesByRender = new WeakMap<readonly Resource[], Map<Indexer<unknown>, Map<string, unknown[]>>>();
const manifestTexts = new WeakMap<App, string>();

export const BY_ID: Indexer<Resource> = (resources) => resources.map((resource) => [resource.id, resource]);

/** Every Application that deploys to a cluster. */
export function wholeCluster(instance: Instance, clusterId: string): Neighbourhood {
  return neighbourhoodOf(instance, `whole ${clusterId}`, () => instance.applicationsOn(clusterId));
}

/**
 * The Applications on the asker's cluster that render an object which exists already. An everyday change asks this, so
 * it leaves out the plugins that deploy to other namespaces: no search can tell what a plugin renders, and each would
 * have to run.
 */
export async function findOwners(asker: App, object: ObjectName & Pick<Resource, "id">): Promise<Answer<Resource>[]> {
  const { instance, cluster } = asker;
  const isAlwaysAsked = ({ preparation }: App): boolean =>
    preparation.skipsNothing === true || !preparation.sources.some(({ tool }) => tool === "plugin");
  // All namespaces share this one, so that its searches and its index are made once for the cluster.
  const alwaysAsked = neighbourhoodOf(instance, `owners ${cluster.id}`, () =>
    instance.applicationsOn(cluster.id).filter(isAlwaysAsked),
  );
  const plugins = neighbourhoodOf(instance, `plugins ${cluster.id}`, () =>
    instance.applicationsOn(cluster.id).filter((app) => !isAlwaysAsked(app)),
  );
  const pluginsInNamespace = neighbourhoodOf(instance, `plugins ${cluster.id} ${object.namespace}`, () =>
    plugins.apps.filter(({ manifest }) => manifest.spec.destination.namespace === object.namespace),
  );
  const question = { indexer: BY_ID, key: object.id, clues: cluesToOwner(object) };
  return (await Promise.all([alwaysAsked, pluginsInNamespace].map((each) => ask(each, asker, question)))).flat();
}

/**
 * Narrower than `cluesFor`, for everyday changes: each word must stand in a key or a value that is a part of the name.
 * So `name: web` and `{{ .Release.Name }}-api` are clues to `web-api`, and `http://web` and `web-cache` are not.
 */
function cluesToOwner({ namespace, kind, name }: ObjectName): Clue[] {
  return [...partsOf(namespace), kind, ...partsOf(withoutHashSuffix(name))];
}

function partsOf(name: string): RegExp[] {
  const words = name.split(/[^a-z\d]+/i);
  // Charts cut a long name short, perhaps within its last word.
  const isWhole = (index: number): boolean => name.length < CUT_NAME_LENGTH || index < words.length - 1;
  return words.flatMap((word, index) => {
    if (!/^[a-z]+$/i.test(word) || !isWhole(index)) return [];
    const before = words.slice(0, index).reduce((inner, each) => `(?:${inner}${each}${SEPARATOR})?`, "");
    const after = words.slice(index + 1).reduceRight((inner, each) => `(?:${SEPARATOR}${each}${inner})?`, "");
    const end = name.length < CUT_NAME_LENGTH ? `(?=${after}${SEPARATOR}?${VALUE_END})` : "";
    return new RegExp(`${word}${end}(?<=${VALUE_START}${SEPARATOR}?${before}${word})`, "im");
  });
}

/**
 * What the inputs must hold for an object of this name to come out. Templates join names from parts, so each word
 * stands alone; and they compute numbers and hashes, so those are no clue.
 */
export function cluesFor({ namespace, kind, name }: ObjectName): string[] {
  const wordsOf = (text: string): string[] => text.split(/[^a-z\d]+/i).filter((word) => /^[a-z]{3,}$/i.test(word));
  return [...wordsOf(namespace), ...wordsOf(kind), ...wordsOf(withoutHashSuffix(name))];
}

/** The answers of the neighbourhood's Applications, the asker's own among them if it has any neighbours. */
export async function ask<T>(
  neighbourhood: Neighbourhood,
  asker: App,
  question: Question<T>,
): Promise<readonly Answer<T>[]> {
  if (neighbourhood.apps.every((app) => app === asker)) return [];
  const { indexer, key, clues } = question;
  let apps = neighbourhood.apps;
  for (const [index, clue] of clues.entries()) {
    if (neighbourhood.budget < 0) break;
    const remaining = apps;
    apps = await memoize(neighbourhood.searches, clues.slice(0, index + 1).join("\n"), () => {
      neighbourhood.budget -= remaining.length;
      return mentioning(remaining, clue);
    });
  }
  neighbourhood.budget -= apps.length;
  if (clues.length > 0 && neighbourhood.budget >= 0) {
    const answers = apps.map(
      async (app) => (await entriesOf(app, indexer)).get(key)?.map((value) => ({ app, value })) ?? [],
    );
    return (await Promise.all(answers)).flat();
  }
  const index = await memoize(neighbourhood.indexes, indexer, () => indexAll(neighbourhood.apps, indexer));
  return (index.get(key) ?? []) as Answer<T>[];
}

/** One Application's own index; empty if it does not render. */
export async function entriesOf<T>(app: App, indexer: Indexer<T>): Promise<ReadonlyMap<string, readonly T[]>> {
  const resources = await resourcesOf(app);
  if (!resources) return new Map();
  const byIndexer = memoize(entriesByRender, resources, () => new Map<Indexer<unknown>, Map<string, unknown[]>>());
  return memoize(byIndexer, indexer, () => {
    const entries = new Map<string, T[]>();
    for (const [key, value] of indexer(resources)) memoize(entries, key, () => []).push(value);
    return entries;
  }) as Map<string, T[]>;
}

function neighbourhoodOf(instance: Instance, name: string, members: () => readonly App[]): Neighbourhood {
  const known = memoize(neighbourhoods, instance, () => new Map<string, Neighbourhood>());
  return memoize(known, name, () => {
    const apps = members();
    return { apps, searches: new Map(), indexes: new Map(), budget: apps.length * SEARCHES_PER_RENDER };
  });
}

async function mentioning(apps: readonly App[], clue: Clue): Promise<App[]> {
  const pattern = typeof clue === "string" ? new RegExp(escapeRegExp(clue), "i") : clue;
  const found = await Promise.all(
    apps.map(async (app) => {
      const manifest = memoize(manifestTexts, app, () => toJsonText(app.manifest));
      return app.preparation.fault === undefined && (pattern.test(manifest) || app.preparation.mentions(pattern));
    }),
  );
  return apps.filter((_, index) => found[index]);
}

async function indexAll<T>(apps: readonly App[], indexer: Indexer<T>): Promise<Map<string, Answer<T>[]>> {
  const index = new Map<string, Answer<T>[]>();
  for (const [app, entries] of await Promise.all(
    apps.map(async (app) => [app, await entriesOf(app, indexer)] as const),
  )) {
    for (const [key, values] of entries) {
      for (const value of values) memoize(index, key, () => []).push({ app, value });
    }
  }
  return index;
}
