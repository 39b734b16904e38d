import { withoutHashSuffix } from "../../kubernetes/hash-suffix.ts";
import type { App, Instance, Resource } from "../../model/fleet.ts";
import { resourcesOf } from "../../queries/change.ts";
import { toJsonText } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { escapeRegExp } from "../../support/regexp.ts";

// Searches the objects of a cluster's other Applications, while rendering as few of them as possible. A text search of
// each Application's input files picks those that could render a match. Once such searches have cost more than
// rendering would, all are rendered and indexed instead.

/** Gives the keys under which one Application's objects are found. It must be a constant, as its results are cached. */
export type Indexer<T> = (resources: readonly Resource[]) => Iterable<readonly [key: string, value: T]>;

type ObjectName = Pick<Resource, "namespace" | "kind" | "name">;

/** Text is matched in any case. A number also matches any Application that may compute one. */
export type SearchTerm = string | RegExp | number;

export interface SearchQuery<T> {
  readonly indexer: Indexer<T>;
  readonly key: string;
  /** What an Application's inputs must contain for it to match, the most common first. If empty, all are rendered. */
  readonly terms: readonly SearchTerm[];
}

export interface SearchHit<T> {
  readonly app: App;
  readonly value: T;
}

/** Some Applications of one cluster. */
export interface SearchScope {
  readonly apps: readonly App[];
  /** By a sequence of search terms, the Applications whose inputs contain them all. */
  readonly searches: Map<string, Promise<readonly App[]>>;
  readonly indexes: Map<Indexer<unknown>, Promise<Map<string, SearchHit<unknown>[]>>>;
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

/** What in a chart or a kustomization can make a number that no file spells. */
const MAKES_NUMBER = [
  // Any action that does more than print a value.
  String.raw`\{\{(?! *\.(?!Capabilities|Release\.Revision)[\w.]+(?: *\| *quote)? *\}\})`,
  // Whatever can put digits side by side.
  String.raw`\d\{\{|\}\}(?:\d|\{\{)|\bname(?:Prefix|Suffix)\b|\$\{?ARGOCD_`,
].join("|");

const scopes = new WeakMap<Instance, Map<string, SearchScope>>();
const entriesByRender = new WeakMap<readonly Resource[], Map<Indexer<unknown>, Map<string, unknown[]>>>();
const manifestTexts = new WeakMap<App, string>();

export const BY_ID: Indexer<Resource> = (resources) => resources.map((resource) => [resource.id, resource]);

/** Every Application that deploys to a cluster. */
export function wholeCluster(instance: Instance, clusterId: string): SearchScope {
  return scopeOf(instance, `whole ${clusterId}`, () => instance.applicationsOn(clusterId));
}

/**
 * The Applications on the same cluster that render an existing object. Ordinary edits run this search, so
 * it leaves out the plugins that deploy to other namespaces: no search can tell what a plugin renders, and each would
 * have to run.
 */
export async function findOwners(self: App, object: ObjectName & Pick<Resource, "id">): Promise<SearchHit<Resource>[]> {
  const { instance, cluster } = self;
  const isAlwaysSearched = ({ preparation }: App): boolean =>
    preparation.skipsNothing === true || !preparation.sources.some(({ tool }) => tool === "plugin");
  // All namespaces share this one, so that its searches and its index are made once for the cluster.
  const alwaysSearched = scopeOf(instance, `owners ${cluster.id}`, () =>
    instance.applicationsOn(cluster.id).filter(isAlwaysSearched),
  );
  const plugins = scopeOf(instance, `plugins ${cluster.id}`, () =>
    instance.applicationsOn(cluster.id).filter((app) => !isAlwaysSearched(app)),
  );
  const pluginsInNamespace = scopeOf(instance, `plugins ${cluster.id} ${object.namespace}`, () =>
    plugins.apps.filter(({ manifest }) => manifest.spec.destination.namespace === object.namespace),
  );
  const query = { indexer: BY_ID, key: object.id, terms: strictSearchTermsFor(object) };
  return (await Promise.all([alwaysSearched, pluginsInNamespace].map((each) => searchApps(each, self, query)))).flat();
}

/**
 * Stricter than `searchTermsFor`: each word must stand in a YAML key or value that is itself a part of the name.
 * So `name: web` and `{{ .Release.Name }}-api` match `web-api`, and `http://web` and `web-cache` do not.
 */
function strictSearchTermsFor({ namespace, kind, name }: ObjectName): SearchTerm[] {
  return [...partsOf(namespace), kind, ...partsOf(withoutHashSuffix(name)), ...[namespace, name].flatMap(numbersIn)];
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
 * is a term of its own. They also compute numbers and hashes, so those are left out.
 */
export function searchTermsFor({ namespace, kind, name }: ObjectName): string[] {
  const wordsOf = (text: string): string[] => text.split(/[^a-z\d]+/i).filter((word) => /^[a-z]{3,}$/i.test(word));
  return [...wordsOf(namespace), ...wordsOf(kind), ...wordsOf(withoutHashSuffix(name))];
}

/** Also requires the name's numbers. Not for an object that a controller makes: no file spells the 0 of the pod `db-0`. */
export function searchTermsForManifest(object: ObjectName): SearchTerm[] {
  return [...searchTermsFor(object), ...[object.namespace, object.name].flatMap(numbersIn)];
}

/**
 * A number is all that tells `tenant-17` from thousands of others. The last word of a long name is left out, since a
 * chart may have cut it short.
 */
function numbersIn(name: string): number[] {
  const words = withoutHashSuffix(name)
    .split(/[^a-z\d]+/i)
    .slice(0, name.length < CUT_NAME_LENGTH ? undefined : -1);
  return words.filter((word) => /^\d{1,9}$/.test(word)).map(Number);
}

/** The matching objects of the scope's Applications, including those of `self`. Empty if `self` is the only one. */
export async function searchApps<T>(
  scope: SearchScope,
  self: App,
  query: SearchQuery<T>,
): Promise<readonly SearchHit<T>[]> {
  if (scope.apps.every((app) => app === self)) return [];
  const { indexer, key, terms } = query;
  let apps = scope.apps;
  for (const [index, term] of terms.entries()) {
    if (scope.budget < 0) break;
    const remaining = apps;
    apps = await memoize(scope.searches, terms.slice(0, index + 1).join("\n"), () => {
      scope.budget -= remaining.length;
      return mentioning(remaining, term);
    });
  }
  scope.budget -= apps.length;
  if (terms.length > 0 && scope.budget >= 0) {
    const hits = apps.map(
      async (app) => (await indexOfApp(app, indexer)).get(key)?.map((value) => ({ app, value })) ?? [],
    );
    return (await Promise.all(hits)).flat();
  }
  const index = await memoize(scope.indexes, indexer, () => indexAll(scope.apps, indexer));
  return (index.get(key) ?? []) as SearchHit<T>[];
}

/** One Application's own index; empty if it does not render. */
export async function indexOfApp<T>(app: App, indexer: Indexer<T>): Promise<ReadonlyMap<string, readonly T[]>> {
  const resources = await resourcesOf(app);
  if (!resources) return new Map();
  const byIndexer = memoize(entriesByRender, resources, () => new Map<Indexer<unknown>, Map<string, unknown[]>>());
  return memoize(byIndexer, indexer, () => {
    const entries = new Map<string, T[]>();
    for (const [key, value] of indexer(resources)) memoize(entries, key, () => []).push(value);
    return entries;
  }) as Map<string, T[]>;
}

function scopeOf(instance: Instance, name: string, members: () => readonly App[]): SearchScope {
  const known = memoize(scopes, instance, () => new Map<string, SearchScope>());
  return memoize(known, name, () => {
    const apps = members();
    return { apps, searches: new Map(), indexes: new Map(), budget: apps.length * SEARCHES_PER_RENDER };
  });
}

async function mentioning(apps: readonly App[], term: SearchTerm): Promise<App[]> {
  const pattern = patternFor(term);
  const found = await Promise.all(
    apps.map(async (app) => {
      const { preparation } = app;
      if (preparation.fault) return false;
      if (typeof term === "number" && mayRunProgram(preparation)) return true;
      return pattern.test(memoize(manifestTexts, app, () => toJsonText(app.manifest))) || preparation.mentions(pattern);
    }),
  );
  return apps.filter((_, index) => found[index]);
}

function patternFor(term: SearchTerm): RegExp {
  // YAML reads a number that starts with 0 as octal.
  if (typeof term === "number")
    return new RegExp(String.raw`(?<!\d)(?:0*${term}|0+${term.toString(8)})(?!\d)|${MAKES_NUMBER}`);
  return typeof term === "string" ? new RegExp(escapeRegExp(term), "i") : term;
}

/**
 * Whether it may run a plugin or Jsonnet, which can compute any number. A directory of another repository or revision
 * counts too, since `inputs` does not list its files.
 */
function mayRunProgram({ sources, inputs }: App["preparation"]): boolean {
  return sources.some(({ tool, spec, fetched }) => {
    if (spec.plugin || tool === "plugin" || tool === "stand-in") return true;
    return tool === "directory" && (fetched?.local !== "side" || inputs.some((path) => path.endsWith("sonnet")));
  });
}

async function indexAll<T>(apps: readonly App[], indexer: Indexer<T>): Promise<Map<string, SearchHit<T>[]>> {
  const index = new Map<string, SearchHit<T>[]>();
  for (const [app, entries] of await Promise.all(
    apps.map(async (app) => [app, await indexOfApp(app, indexer)] as const),
  )) {
    for (const [key, values] of entries) {
      for (const value of values) memoize(index, key, () => []).push({ app, value });
    }
  }
  return index;
}
