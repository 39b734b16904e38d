import { argoKindOf } from "../argocd/application.ts";
import type { ClusterConfig } from "../config/schema.ts";
import { UsageError } from "../support/errors.ts";
import { type JsonObject, listAt, stringAt, stringsAt } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { installationIn, versionNamedIn } from "./installation.ts";
import { clusterConfigOf, kubectlItemsIn } from "./inventory.ts";

export const EXPORT_COMMAND =
  "kubectl get applications,applicationsets,appprojects,configmaps,secrets,deployments -n argocd -o yaml";

/** What `EXPORT_COMMAND` printed: one running Argo CD. */
export interface LiveExport {
  /** The control plane's. */
  readonly namespace: string;
  readonly version: string | undefined;
  /** All of argocd-cm and argocd-cmd-params-cm. They can hold credentials. */
  readonly settings: Readonly<Record<string, string>>;
  readonly parameters: Readonly<Record<string, string>>;
  readonly clusters: readonly ClusterConfig[];
  readonly applications: readonly LiveObject[];
  readonly sets: readonly LiveObject[];
  readonly projects: readonly LiveObject[];
  readonly secrets: readonly JsonObject[];
}

/** An Application, ApplicationSet or AppProject in the cluster. */
export interface LiveObject {
  readonly namespace: string;
  readonly name: string;
  readonly object: JsonObject;
  /** The set that generates it, or the Application that syncs it. Undefined if it was made by other means. */
  readonly parent: string | undefined;
}

export function readLiveExport(text: string, file: string): LiveExport {
  const items = kubectlItemsIn(text, file);
  const byKind = groupBy(items, (item) => argoKindOf(item));
  const applications = byKind.get("Application") ?? [];
  if (applications.length === 0)
    throw new UsageError(`${file} holds no Application. Give the output of \`${EXPORT_COMMAND}\`.`);

  const syncedBy = new Map(
    applications.flatMap((app) =>
      listAt(app, "status", "resources").map(
        (entry) => [keyOf(entry, entry), stringAt(app, "metadata", "name")] as const,
      ),
    ),
  );
  const toLive = (object: JsonObject): LiveObject => {
    const set = listAt(object, "metadata", "ownerReferences").find(
      (owner) => stringAt(owner, "kind") === "ApplicationSet",
    );
    const { namespace = "", name = "" } = stringsAt(object, "metadata");
    return { namespace, name, object, parent: stringAt(set, "name") ?? syncedBy.get(keyOf(object, object.metadata)) };
  };
  const settingsMap = items.find(
    (item) => item.kind === "ConfigMap" && stringAt(item, "metadata", "name") === "argocd-cm",
  );
  // The Helm chart writes the version into a label, for an export that has no Deployments.
  const labelled = stringAt(settingsMap, "metadata", "labels", "app.kubernetes.io/version");
  const installations = items.flatMap((item) => installationIn(item) ?? []);
  const secrets = items.filter(({ kind }) => kind === "Secret");
  const version = installations.find((each) => each.version)?.version ?? versionNamedIn(`/argocd:${labelled}`);
  return {
    namespace:
      stringAt(settingsMap, "metadata", "namespace") ??
      stringAt(applications[0], "status", "controllerNamespace") ??
      toLive(applications[0] as JsonObject).namespace,
    version: version?.replace(/^v/, ""),
    settings: Object.fromEntries(installations.flatMap(({ values = {} }) => Object.entries(values))),
    parameters: Object.fromEntries(installations.flatMap(({ parameters = {} }) => Object.entries(parameters))),
    clusters: secrets.flatMap((secret) => clusterConfigOf(secret) ?? []),
    applications: applications.map(toLive),
    sets: (byKind.get("ApplicationSet") ?? []).map(toLive),
    projects: (byKind.get("AppProject") ?? []).map(toLive),
    secrets,
  };
}

function keyOf(typed: unknown, named: unknown): string {
  return [stringAt(typed, "kind"), stringAt(named, "namespace"), stringAt(named, "name")].join("/");
}
