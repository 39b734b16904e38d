import { posix } from "node:path";
import { sourcesOf } from "../argocd/application.ts";
import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import type { EnvironmentConfig } from "../config/schema.ts";
import type { App } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { environmentSpellings, isEnvironmentName, PRODUCTION, stageOf } from "../support/environment-names.ts";
import { stringAt } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { parentOf } from "../support/paths.ts";

type Subject = Pick<App, "instance" | "name" | "manifest" | "definition" | "cluster">;

const MANIFEST_EXTENSION = /\.(ya?ml|json|jsonnet)$/;
const SUBJECT = /^(dev|devel|develop|development|test|testing|integration)$/;
/** What stands beside environments too. */
const NO_SUBJECT = /^(\..*|bases?|common|shared|components|charts?|templates)$/;
/** So many of a cluster's Applications, and this share of those that name an environment, show the cluster to be one. */
const [ENOUGH_APPLICATIONS, NEARLY_ALL] = [5, 0.9];
const STAGE_AT_END = /(dev|int|test|stage|prod)\b/;
const KEYS = ["env", "environment", "stage"];

export interface Grouping {
  readonly configured: readonly EnvironmentConfig[];
  /** There are several instances, so each is an environment. */
  readonly byInstance: boolean;
}

/** The environment under which an Application is reported. The first of the sources below that names one wins. */
export function environmentOf(app: Subject, { configured, byInstance }: Grouping): string {
  const fromLabels = (labels: Readonly<Record<string, string>> = {}): string | undefined =>
    KEYS.map((key) => labels[key]).find(Boolean);
  const parameters = app.definition.generated?.parameters;
  const fromParameters = (key: string): string | undefined =>
    stringAt(parameters, key) ?? stringAt(parameters, "values", key) ?? stringAt(parameters, `values.${key}`);
  return (
    configured.find((environment) => holds(environment, app))?.name ??
    (byInstance ? app.instance.name : undefined) ??
    fromLabels(app.manifest.metadata.labels) ??
    fromLabels(app.cluster.known?.labels) ??
    KEYS.map(fromParameters).find(Boolean) ??
    [...pathsOf(app).reverse(), ...(app.definition.generated?.files ?? [])]
      .map((path) => environmentNamedBy(path, app.instance.snapshot))
      .find(Boolean) ??
    (app.cluster.name || app.instance.name)
  );
}

/**
 * Where nearly all of a cluster's Applications that name an environment name the same one, the cluster is that
 * environment. Maps its own name, and the environment's other spellings, to the commonest spelling.
 */
export function mergedEnvironments(
  onCluster: readonly Pick<App, "environment" | "cluster">[],
  { configured, byInstance }: Grouping,
): Map<string, string> {
  const isNamed = ({ environment, cluster }: (typeof onCluster)[number]): boolean => environment !== cluster.name;
  const named = onCluster.filter(isNamed).map(({ environment }) => environment);
  const [[commonest] = []] = [...groupBy(named, (name) => name).values()].sort((a, b) => b.length - a.length);
  if (commonest === undefined || byInstance || configured.length > 0) return new Map();
  const spellings = environmentSpellings(commonest);
  const agreeing = named.filter((name) => spellings.includes(name)).length;
  if (agreeing < Math.max(ENOUGH_APPLICATIONS, named.length * NEARLY_ALL, onCluster.length / 2)) return new Map();
  return new Map([...spellings, ...onCluster.map(({ cluster }) => cluster.name)].map((name) => [name, commonest]));
}

/** The configured ones as listed; then development, testing, staging, those that name no stage, and production. */
export function inPromotionOrder(names: Iterable<string>, configured: readonly EnvironmentConfig[] = []): string[] {
  const listed = configured.map(({ name }) => name);
  const rank = (name: string): number => {
    if (listed.includes(name)) return listed.indexOf(name) - listed.length;
    return stageOf(name) ?? stageAtEndOf(name) ?? PRODUCTION - 0.5;
  };
  return [...new Set(names)].sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
}

/**
 * The other Argo CD instances, the most alike first, and the one from which changes are promoted to this one. Names that
 * differ only in their stage, as `eu-staging` and `eu-prod` do, are the most alike.
 */
export function relatedInstances(
  name: string,
  all: readonly string[],
  configured: readonly EnvironmentConfig[] = [],
): { nearestFirst: string[]; previous: string | undefined } {
  const listed = configured.map((environment) => environment.name);
  const isListed = listed.includes(name);
  const rank = (other: string): number | undefined =>
    isListed ? (listed.includes(other) ? listed.indexOf(other) : undefined) : (stageOf(other) ?? stageAtEndOf(other));
  /** How many stages the other one is before this one. NaN if that is unknown. */
  const lead = (other: string): number => (rank(name) ?? NaN) - (rank(other) ?? NaN);
  const distance = (other: string): number =>
    Number.isNaN(lead(other)) ? all.length + PRODUCTION : Math.abs(lead(other));
  const isKin = (other: string): boolean => !isListed && withoutStage(other) === withoutStage(name);
  const nearestFirst = all
    .filter((other) => other !== name)
    .sort((a, b) => distance(a) - distance(b) || Number(isKin(b)) - Number(isKin(a)) || (a < b ? -1 : 1));
  const earlier = nearestFirst.filter((other) => lead(other) > 0);
  return { nearestFirst, previous: earlier.find(isKin) ?? earlier[0] };
}

function withoutStage(name: string): string {
  return name.replace(/[a-z]+/g, (word) => (stageOf(word) === undefined ? word.replace(STAGE_AT_END, "") : ""));
}

/**
 * The environment that a path names: `overlays/prod-eu`, `envs/blue`, `values-prod.yaml`, or a folder called `prod`
 * anywhere. With the `snapshot`, a folder that names a subject is left out.
 */
export function environmentNamedBy(path: string, snapshot?: Snapshot): string | undefined {
  const names = path.split("/");
  if (MANIFEST_EXTENSION.test(path)) names.push(valuesStem(names.pop() ?? ""));
  return names.findLast((name, index) => {
    const parent = names[index - 1] ?? "";
    const isFile = MANIFEST_EXTENSION.test(path) && index === names.length - 1;
    if (/^(envs?|environments?|stages?)$/.test(parent) && !/^(base|common|default|all|)$/.test(name)) return true;
    if (isFile || /^(overlays?|clusters?)$/.test(parent)) return stageOf(name) !== undefined;
    return isEnvironmentName(name) && !(snapshot && isSubject(names.slice(0, index + 1).join("/"), snapshot));
  });
}

/** A `development` or `test` beside `media` and `home`, with no other stage near it, holds tools of that kind. */
function isSubject(folder: string, snapshot: Snapshot): boolean {
  if (!SUBJECT.test(posix.basename(folder))) return false;
  const siblings = snapshot
    .children(parentOf(folder))
    .filter(({ kind, path, name }) => kind === "directory" && path !== folder && !NO_SUBJECT.test(name));
  return siblings.length >= 2 && siblings.every(({ name }) => stageOf(name) === undefined);
}

/** The `prod` of `values-prod.yaml`, `prod.values.yaml` or `prod.yaml`. */
export function valuesStem(fileName: string): string {
  return fileName.replace(MANIFEST_EXTENSION, "").replace(/^values([-_.]|$)|[-_.]values$/, "");
}

/** For names run together, such as `idfprod`. */
function stageAtEndOf(name: string): number | undefined {
  return stageOf(STAGE_AT_END.exec(name)?.[1] ?? "");
}

function holds({ applications, clusters, paths, labels }: EnvironmentConfig, app: Subject): boolean {
  const anyOf = (globs: readonly string[] = [], texts: readonly string[]): boolean =>
    globs.some((glob) => texts.some((text) => matchesGlob(glob, text)));
  const held = { ...app.cluster.known?.labels, ...app.manifest.metadata.labels };
  return (
    (applications ?? []).some((glob) =>
      namesApplication(glob, { instance: app.instance.name, application: app.name }),
    ) ||
    anyOf(clusters, [app.cluster.name, app.cluster.id]) ||
    anyOf(
      paths?.flatMap((glob) => [glob, `${glob}/*`]),
      pathsOf(app),
    ) ||
    (labels !== undefined && Object.entries(labels).every(([key, value]) => held[key] === value))
  );
}

/** Each source's folder, then its values files. */
function pathsOf({ manifest }: Subject): string[] {
  return sourcesOf(manifest).flatMap(({ source: { path = "", helm } }) => [
    ...(path ? [posix.normalize(path)] : []),
    ...(helm?.valueFiles ?? []).map((file) =>
      /^[$/]/.test(file) ? file.replace(/^[^/]*\//, "") : posix.join(path, file),
    ),
  ]);
}
