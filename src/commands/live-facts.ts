import { IN_CLUSTER } from "../argocd/clusters.ts";
import { repositoryIdentity } from "../argocd/repository-url.ts";
import { type InstanceConfig, RootConfig } from "../config/schema.ts";
import type { LiveExport, LiveObject } from "../fleet/live-export.ts";
import { withoutHttpLogin } from "../fleet/inventory.ts";
import { instanceOfExport } from "../fleet/live-match.ts";
import type { Instance } from "../model/fleet.ts";
import { withoutCredentials } from "../secrets/index.ts";
import type { Side } from "../sides/side.ts";
import { type JsonObject, listAt, objectAt, stringAt, stringsAt, toJsonText, valueAt } from "../support/json.ts";
import { joinInside } from "../support/paths.ts";
import type { LoadedRef } from "./at-ref.ts";

// What `init --from` takes from an export of a running Argo CD: all that git lacks, and no credential.

export interface LiveFacts {
  /** The instance that the export is of, with the roots that git lacks. */
  readonly instance: InstanceConfig;
  /** URLs by which Argo CD names this repository, and that are none of its remotes. */
  readonly repoUrls: readonly string[];
  /** Applications, sets and projects that were made outside git and cannot be written as a root's source. */
  readonly manifests: readonly JsonObject[];
}

/** The keys of argocd-cm and argocd-cmd-params-cm that can change a plan. The others may hold credentials. */
const RELEVANT_SETTING =
  /^(?:(?:kustomize|helm|jsonnet)\.|application\.(?:resourceTrackingMethod|instanceLabelKey)$|cluster\.inClusterEnabled$|globalProjects$|resource\.(?:exclusions|inclusions|compareoptions|customizations$|customizations\.ignoreDifferences\.))/;
const RELEVANT_PARAMETER =
  /^(?:application\.namespaces$|applicationsetcontroller\.(?:policy$|enable\.|global\.)|controller\.diff\.|reposerver\.(?:include\.hidden|max\.combined))/;
/** Annotations that Argo CD and kubectl write. */
const LIVE_ANNOTATION = /last-applied-configuration|tracking-id|\/refresh$|^notified\./;

export function liveFactsOf(live: LiveExport, { instances, fleet }: LoadedRef): LiveFacts {
  const { head } = fleet.sides;
  const known = instanceOfExport(instances, live) ?? (instances.length === 1 ? instances[0] : undefined);
  const lacking = (
    all: readonly LiveObject[],
    inGit: readonly { namespace: string; name: string }[] = [],
  ): LiveObject[] =>
    all.filter(
      ({ parent, namespace, name }) =>
        !parent && !inGit.some((each) => each.namespace === namespace && each.name === name),
    );
  const applications = lacking(live.applications, known?.applications);
  const ownUrls = [
    ...new Set(live.applications.flatMap(({ object }) => ownUrlOf(objectAt(object, "spec", "source"), head) ?? [])),
  ];
  const roots = new Map(
    applications
      .filter(isParent)
      .flatMap((app) => [rootFor(app, ownUrls, head) ?? []].flat().map((root) => [app, root] as const)),
  );
  const projects = lacking(live.projects, known?.projects).filter(({ name }) => name !== "default");
  const manifests = [...applications.filter((app) => !roots.has(app)), ...lacking(live.sets, known?.sets), ...projects];

  const instance: InstanceConfig = {
    name: known?.name ?? live.namespace,
    namespace: live.namespace,
    roots: [...roots.values()],
    argocdVersion: live.version,
    settings: notInGit(live.settings, RELEVANT_SETTING, known && settingsInGit(known)),
    parameters: notInGit(live.parameters, RELEVANT_PARAMETER, known?.settings.parameters),
    // A list, even of `in-cluster` alone, tells wetdiff that there are no others to assume.
    clusters: live.clusters.length > 0 ? [...live.clusters] : [{ name: IN_CLUSTER.name }],
  };
  const clean = <T extends object>(value: T): T => withoutCredentials(value, live.secrets);
  return {
    instance: { ...instance, roots: instance.roots.map(clean), clusters: instance.clusters?.map(clean) },
    repoUrls: ownUrls.filter((url) => !head.isOwnUrl(url)).map(withoutHttpLogin),
    manifests: manifests.map(({ object }) => clean(asWritten(object))),
  };
}

function isParent({ object }: LiveObject): boolean {
  return listAt(object, "status", "resources").some((entry) =>
    /^Application(?:Set)?$/.test(stringAt(entry, "kind") ?? ""),
  );
}

/** The source's URL if it is this repository: a known URL, or one of the same name whose folder is here. */
function ownUrlOf(source: JsonObject, head: Side): string | undefined {
  const { repoURL, path } = stringsAt(source);
  if (!repoURL || path === undefined) return undefined;
  const nameOf = (url: string): string | undefined => repositoryIdentity(url).split("/").at(-1);
  const isNamesake = nameOf(repoURL) === nameOf(head.self.repoURL) && head.snapshot.resolve(path) !== undefined;
  return head.isOwnUrl(repoURL) || isNamesake ? repoURL : undefined;
}

/** The Application's one source as a root. Undefined for several sources, or for fields that a root cannot have. */
function rootFor({ object, name }: LiveObject, ownUrls: readonly string[], head: Side): RootConfig | undefined {
  if (listAt(object, "spec", "sources").length > 0) return undefined;
  const { repoURL, targetRevision, path, ...options } = objectAt(object, "spec", "source");
  const isOwn = ownUrls.some((url) => url === repoURL);
  const followsTarget =
    isOwn && [undefined, "", "HEAD", head.self.targetRevision].some((each) => each === targetRevision);
  const folder = typeof path === "string" ? joinInside("", path) || "." : undefined;
  // Argo CD names a release after its Application, and a root has no name.
  const isChart = valueAt(object, "status", "sourceType") === "Helm";
  const helm = isChart ? { helm: { releaseName: name, ...objectAt(options, "helm") } } : {};
  const root = {
    ...(!isOwn && { repoURL }),
    path: folder,
    ...(!followsTarget && { targetRevision }),
    ...options,
    ...helm,
  };
  return RootConfig.safeParse(JSON.parse(toJsonText(root))).data;
}

function settingsInGit({ settings, inferred }: Instance): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings.values).filter(([key]) => !inferred?.settings.some((each) => each.key === key)),
  );
}

/** A setting that git holds too is left to git, so that a pull request which changes it is seen. */
function notInGit(
  live: Readonly<Record<string, string>>,
  relevant: RegExp,
  inGit: Readonly<Record<string, string>> = {},
): Record<string, string> | undefined {
  const entries = Object.entries(live).filter(([key, value]) => relevant.test(key) && inGit[key] !== value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** An object less its status, and less the metadata that the cluster adds. */
function asWritten(object: JsonObject): JsonObject {
  const { name, namespace, labels, finalizers } = objectAt(object, "metadata");
  const kept = Object.entries(stringsAt(object, "metadata", "annotations")).filter(
    ([key]) => !LIVE_ANNOTATION.test(key),
  );
  const metadata = {
    name,
    namespace,
    labels,
    annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined,
    finalizers,
  };
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, spec: object.spec };
}
