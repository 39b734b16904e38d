import { isTracked, MAX_LABEL_LENGTH, trackingLabel } from "../../argocd/tracking.ts";
import { matchesSelector } from "../../kubernetes/selector.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { resourcesOf } from "../../queries/change.ts";
import { type FieldPath, type JsonObject, listAt, objectAt, stringAt, stringsAt, valueAt } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import type { Observation, Rule } from "../rule.ts";

/** The selectors that match whole objects, by the selecting kind. Pod templates are not stamped, so their selectors are safe. */
const SELECTORS = new Map<string, Record<string, FieldPath>>(
  Object.entries<Record<string, FieldPath>>({
    ServiceMonitor: { Service: ["spec", "selector"] },
    VMServiceScrape: { Service: ["spec", "selector"] },
    PodMonitor: { Pod: ["spec", "selector"] },
    Probe: { Ingress: ["spec", "targets", "ingress", "selector"] },
    PersistentVolumeClaim: { PersistentVolume: ["spec", "selector"] },
    Alertmanager: { AlertmanagerConfig: ["spec", "alertmanagerConfigSelector"] },
    Prometheus: {
      ServiceMonitor: ["spec", "serviceMonitorSelector"],
      PodMonitor: ["spec", "podMonitorSelector"],
      PrometheusRule: ["spec", "ruleSelector"],
      Probe: ["spec", "probeSelector"],
      ScrapeConfig: ["spec", "scrapeConfigSelector"],
    },
  }),
);

interface Owned {
  readonly app: App;
  readonly resource: Resource;
}

interface Selection extends Owned {
  readonly targetKind: string;
  readonly path: FieldPath;
  readonly selector: JsonObject;
}

/** Under label tracking, Argo CD overwrites one label on every object with the Application's name. */
export const rule: Rule = {
  async inspect(app, { change }) {
    const label = trackingLabel(app.manifest, app.instance.settings);
    if (!label) return [];
    const own = await objectsOf(app);
    if (label.value.length > MAX_LABEL_LENGTH)
      return own.some(({ resource }) => isTracked(resource)) ? [tooLong(app, label)] : [];

    const isOverwritten = ({ resource }: Owned): boolean =>
      (labelsOf(resource)[label.key] ?? label.value) !== label.value;
    const selections = selectionsIn(own, label.key);
    // Under `check` the selector's own Application reports it.
    const overwritten = change ? own.filter(isOverwritten) : [];
    if (selections.length === 0 && overwritten.length === 0) return [];

    const neighbours = (await Promise.all(neighboursOf(app).map(objectsOf))).flat();
    return [
      ...brokenSelections(selections, [...own, ...neighbours]).map(({ selection, message, identity }) => ({
        message,
        identity,
        subject: { app, resource: selection.resource, path: selection.path },
      })),
      ...brokenSelections(selectionsIn(neighbours, label.key), overwritten).map(({ target, message, identity }) => ({
        message,
        identity,
        subject: { app, resource: target.resource, path: ["metadata", "labels", label.key] },
      })),
    ].map((found) => ({ rule: "tracking-label", severity: "warning", owner: app, ...found }));
  },
};

function tooLong(app: App, label: { key: string; value: string }): Observation {
  return {
    rule: "tracking-label",
    severity: "error",
    message: `Argo CD sets the label ${label.key} to the Application's name, prefixed with its namespace outside Argo CD's own. That is ${label.value.length} characters, and the API server refuses more than ${MAX_LABEL_LENGTH}. Shorten the name, or track by annotation.`,
    identity: "length",
    owner: app,
    subject: { definition: app.definition, path: ["metadata", "name"] },
  };
}

function brokenSelections(
  selections: readonly Selection[],
  candidates: readonly Owned[],
): { selection: Selection; target: Owned; message: string; identity: string }[] {
  const byKind = groupBy(candidates, ({ resource }) => resource.kind);
  return selections.flatMap((selection) =>
    (byKind.get(selection.targetKind) ?? []).flatMap((target) => {
      const { resource, selector } = selection;
      const label = trackingLabel(target.app.manifest, target.app.instance.settings);
      const labels = labelsOf(target.resource);
      if (!label || !watchesNamespace(resource, target.resource.namespace) || !matchesSelector(selector, labels))
        return [];
      if (matchesSelector(selector, { ...labels, [label.key]: label.value })) return [];
      const message = `Argo CD overwrites the label ${label.key} on ${target.resource.kind}/${target.resource.name} with its Application's name, so ${resource.kind}/${resource.name} will not select it. Select by another label, or set application.resourceTrackingMethod to annotation.`;
      return [{ selection, target, message, identity: `${resource.id} ${target.resource.id}` }];
    }),
  );
}

function selectionsIn(objects: readonly Owned[], key: string): Selection[] {
  return objects
    .flatMap((owned) =>
      Object.entries(SELECTORS.get(owned.resource.kind) ?? {}).map(([targetKind, path]) => ({
        ...owned,
        targetKind,
        path,
        selector: objectAt(owned.resource.object, ...path),
      })),
    )
    .filter(
      ({ selector }) =>
        valueAt(selector, "matchLabels", key) !== undefined ||
        listAt(selector, "matchExpressions").some((expression) => stringAt(expression, "key") === key),
    );
}

/** A monitor looks in its own namespace unless its `namespaceSelector` says otherwise. */
function watchesNamespace(selecting: Resource, namespace: string): boolean {
  const scope = objectAt(selecting.object, "spec", "namespaceSelector");
  const names = listAt(scope, "matchNames");
  if (scope.any === true || namespace === "") return true;
  return names.length > 0 ? names.includes(namespace) : namespace === selecting.namespace;
}

/** The other Applications with the same destination. Looking further would render the whole cluster. */
function neighboursOf(app: App): App[] {
  const { namespace } = app.manifest.spec.destination;
  return app.instance
    .applicationsOn(app.cluster.id, namespace)
    .filter((other) => other !== app && other.manifest.spec.destination.namespace === namespace);
}

async function objectsOf(app: App): Promise<Owned[]> {
  return ((await resourcesOf(app)) ?? []).map((resource) => ({ app, resource }));
}

function labelsOf(resource: Resource): Record<string, string> {
  return stringsAt(resource.object, "metadata", "labels");
}
