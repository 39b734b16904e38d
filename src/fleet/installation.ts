import { isAtLeast } from "../argocd/version.ts";
import { dumpYaml } from "../kubernetes/yaml/index.ts";
import { type Json, type JsonObject, listAt, objectAt, stringAt, stringsAt, valueAt } from "../support/json.ts";

/** What one object or values file says of how Argo CD is installed. */
export interface Installation {
  /** Keys of argocd-cm. */
  readonly values?: Readonly<Record<string, string>>;
  /** Keys of argocd-cmd-params-cm. */
  readonly parameters?: Readonly<Record<string, string>>;
  readonly version?: string;
}

const [OLDEST, NEWEST] = ["2.14", "3.5"];

/** The first version of the argo-cd chart that installs each release, newest first, by its Chart.yaml's history. */
const CHART_RELEASES = [
  ["9.5.12", "3.4"],
  ["9.4.0", "3.3"],
  ["9.1.0", "3.2"],
  ["8.3.0", "3.1"],
  ["8.0.0", "3.0"],
] as const;
/** That history was read up to the chart before this one. */
const FIRST_UNKNOWN_CHART = "10.2";

/** The fields of the operator's `ArgoCD` resource that it copies to argocd-cm. */
const OPERATOR_FIELDS = {
  kustomizeBuildOptions: "kustomize.buildOptions",
  resourceTrackingMethod: "application.resourceTrackingMethod",
  applicationInstanceLabelKey: "application.instanceLabelKey",
  resourceExclusions: "resource.exclusions",
  resourceInclusions: "resource.inclusions",
};

export function installationIn(object: JsonObject): Installation | undefined {
  const { kind } = object;
  const name = stringAt(object, "metadata", "name") ?? "";
  if (kind === "ConfigMap" && name === "argocd-cm") return { values: stringsAt(object, "data") };
  if (kind === "ConfigMap" && name === "argocd-cmd-params-cm") return { parameters: stringsAt(object, "data") };
  if (kind === "ArgoCD") return fromOperator(objectAt(object, "spec"));
  if (kind !== "Deployment" || !name.endsWith("-repo-server")) return undefined;
  const images = listAt(object, "spec", "template", "spec", "containers").map((each) => stringAt(each, "image"));
  return { version: versionNamedIn(images.join(" ")) };
}

/** The values of the argo-cd chart, for when the chart itself cannot be fetched. */
export function installationFromChartValues(values: Json | undefined): Installation {
  const flat = (...path: string[]): Record<string, string> =>
    Object.fromEntries(
      Object.entries(objectAt(values, ...path))
        .filter(([key, value]) => value !== null && key !== "create" && key !== "annotations")
        .map(([key, value]) => [key, typeof value === "object" ? dumpYaml(value) : String(value)]),
    );
  return {
    values: { ...flat("server", "config"), ...flat("configs", "cm") },
    parameters: flat("configs", "params"),
    version: supported(stringAt(values, "global", "image", "tag")),
  };
}

/** Undefined for a range, and for a chart newer than the table. */
export function versionOfChart(chartVersion: string | undefined): string | undefined {
  const exact = /^v?(\d+\.\d+\.\d+)$/.exec(chartVersion ?? "")?.[1];
  if (!exact || isAtLeast(exact, FIRST_UNKNOWN_CHART)) return undefined;
  const isFrom = (first: string): boolean => exact.localeCompare(first, "en", { numeric: true }) >= 0;
  return CHART_RELEASES.find(([first]) => isFrom(first))?.[1] ?? OLDEST;
}

/** In an image's tag, or in the URL of the official manifests. */
export function versionNamedIn(text: string): string | undefined {
  return supported(/(?:\/argocd:|argoproj\/argo-cd\S*?[/=])(v\d+\.\d+)/.exec(text)?.[1]);
}

/** The nearest release that wetdiff knows. */
function supported(version: string | undefined): string | undefined {
  if (!version || !/^v?\d+\.\d+/.test(version)) return undefined;
  if (isAtLeast(version, NEWEST)) return NEWEST;
  return isAtLeast(version, OLDEST) ? version : OLDEST;
}

function fromOperator(spec: JsonObject): Installation {
  const copied = Object.entries(OPERATOR_FIELDS).flatMap(([field, key]) => {
    const value = stringAt(spec, field);
    return value ? [[key, value] as const] : [];
  });
  const namespaces = valueAt(spec, "sourceNamespaces");
  return {
    values: { ...Object.fromEntries(copied), ...stringsAt(spec, "extraConfig") },
    parameters: {
      ...(Array.isArray(namespaces) && {
        "application.namespaces": namespaces.filter((each) => typeof each === "string").join(","),
      }),
      ...stringsAt(spec, "cmdParams"),
    },
    version: supported(stringAt(spec, "version")),
  };
}
