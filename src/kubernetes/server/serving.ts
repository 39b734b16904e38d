import { type JsonObject, stringAt } from "../../support/json.ts";
import { servedVersionsOf } from "../api-versions.ts";
import { builtInKindsNamed, isBuiltInGroup, isServedIn, kubeMinorOf } from "../built-in-kinds.ts";
import { groupVersionOf } from "../identity.ts";
import { joinWithOr } from "./checks.ts";
import { crdVersionOf } from "./custom/schema.ts";
import type { ApplyRequest } from "./request.ts";
import { nearestRelease, typeOfKind } from "./schema/types.ts";

/** Whether a cluster answers for an object's `apiVersion` and `kind`. `reason` completes "which ...". */
export type Serving =
  | { readonly status: "served" | "unknown" }
  | { readonly status: "deprecated" | "optional" | "not-served"; readonly reason: string; readonly remedy: string };

export function servingOf(object: JsonObject, request: Pick<ApplyRequest, "kubeVersion" | "crd">): Serving {
  return request.crd ? customServing(object, request.crd) : builtInServing(object, kubeMinorOf(request.kubeVersion));
}

function customServing(object: JsonObject, crd: JsonObject): Serving {
  const { group, version } = groupVersionOf(object);
  const served = servedVersionsOf(crd);
  const isDeprecated = (name: string): boolean => crdVersionOf(crd, name)?.deprecated === true;
  const preferred = served.every(isDeprecated) ? served : served.filter((name) => !isDeprecated(name));
  const remedy = remedyFor(preferred.filter((name) => name !== version).map((name) => `${group}/${name}`));
  if (!served.includes(version)) return { status: "not-served", reason: "its CRD does not serve", remedy };
  return isDeprecated(version)
    ? { status: "deprecated", reason: "its CRD marks as deprecated", remedy }
    : { status: "served" };
}

function builtInServing(object: JsonObject, release: number): Serving {
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  const kind = stringAt(object, "kind") ?? "";
  const { group, version } = groupVersionOf(object);
  const sameName = builtInKindsNamed(kind);
  const own = sameName.find((known) => known.apiVersion === apiVersion);
  const successor = sameName.find((known) => known !== own && isServedIn(known, release));
  const remedy = remedyFor(successor ? [successor.apiVersion] : []);
  if (own && isServedIn(own, release)) {
    if (own.removedIn === Infinity) return { status: "served" };
    return { status: "deprecated", reason: `Kubernetes removes in 1.${own.removedIn}`, remedy };
  }
  if (own) {
    const reason =
      release < own.since ? `Kubernetes serves only from 1.${own.since}` : `Kubernetes removed in 1.${own.removedIn}`;
    return { status: "not-served", reason: `${reason} (the cluster runs 1.${release})`, remedy };
  }
  if (typeOfKind(apiVersion, kind, release)) {
    return {
      status: "optional",
      reason: `Kubernetes 1.${release} does not serve by default`,
      remedy: successor ? remedy : "Make sure that the cluster enables it",
    };
  }
  // A CRD's group has a dot. One can share a built-in group, but only under a version of its own.
  const isOwnedByKubernetes =
    !group.includes(".") ||
    (isBuiltInGroup(group) && (version === "v1" || sameName.some((known) => known.group === group)));
  if (!isOwnedByKubernetes || (release > nearestRelease(release) && !successor)) return { status: "unknown" };
  return {
    status: "not-served",
    reason: `Kubernetes 1.${release} does not have for this kind`,
    remedy: successor ? remedy : "Check the spelling of apiVersion and kind",
  };
}

function remedyFor(apiVersions: readonly string[]): string {
  return apiVersions.length > 0 ? `Move it to ${joinWithOr(apiVersions)}` : "No other version can take its place";
}
