// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import { instanceName } from "../argocd/application.ts";
import { isAtLeast } from "../argocd/version.ts";
import type { ApplicationSource } from "../model/argocd.ts";
import { RefusedError } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import type { RenderRequest, Variables } from "./contract.ts";

/** Go's `os.Expand`: braces, an unclosed brace, one of the shell's special characters, or a name. */
const VARIABLE = /\$(?:\{([^}]{0,1000})\}|\{|([*#$@!?\d-]|\w+))/g;
const digests = new WeakMap<readonly string[], string>();

export function buildEnvironment(request: RenderRequest, spec: ApplicationSource, revision: string): Variables {
  const { application, settings } = request;
  const variables = new Map([
    ["ARGOCD_APP_NAME", instanceName(application, settings)],
    ["ARGOCD_APP_NAMESPACE", application.spec.destination.namespace ?? ""],
    ["ARGOCD_APP_REVISION", revision],
    ["ARGOCD_APP_REVISION_SHORT", revision.slice(0, 7)],
    ["ARGOCD_APP_REVISION_SHORT_8", revision.slice(0, 8)],
    ["ARGOCD_APP_SOURCE_REPO_URL", spec.repoURL ?? ""],
    ["ARGOCD_APP_SOURCE_PATH", spec.path ?? ""],
    ["ARGOCD_APP_SOURCE_TARGET_REVISION", spec.targetRevision ?? ""],
  ]);
  if (isAtLeast(settings.version, "3.0")) variables.set("ARGOCD_APP_PROJECT_NAME", application.spec.project);
  return variables;
}

/** As in Argo CD, unknown names vanish, and `$$` gives `$`. */
export function substitute(text: string, variables: Variables): string {
  return text.replace(VARIABLE, (_, braced: string | undefined, bare: string | undefined) => {
    const name = braced ?? bare ?? "";
    return name === "$" ? "$" : (variables.get(name) ?? "");
  });
}

/** What a renderer is told of the cluster. */
export interface Capabilities {
  readonly kubeVersion: string;
  readonly apiVersions: readonly string[];
  /** False when the source lists its own API versions, or uses the source hydrator, which renders without a cluster. */
  readonly isFromCluster: boolean;
}

export function capabilitiesOf(
  request: RenderRequest,
  own: { kubeVersion?: string; apiVersions?: string[] } = {},
): Capabilities {
  const cluster = request.application.spec.sourceHydrator ? undefined : request;
  return {
    kubeVersion: reduceVersion(own.kubeVersion || cluster?.kubeVersion || "", request.settings.version),
    apiVersions: own.apiVersions ?? cluster?.apiVersions ?? [],
    isFromCluster: !own.apiVersions && cluster !== undefined,
  };
}

/** Replaces the list in a render key. The list has hundreds of entries, and most Applications share it. */
export function digestOfApiVersions(apiVersions: readonly string[]): string {
  return memoize(digests, apiVersions, () => hashOf(apiVersions));
}

function reduceVersion(version: string, argocdVersion: string): string {
  if (version === "" || !isAtLeast(argocdVersion, "3.1")) return version.replaceAll("+", "");
  const numbers = /^\s*v?((?:0|[1-9]\d*)(?:\.\d+)+)/.exec(version)?.[1];
  if (!numbers) throw new RefusedError(`could not parse kubernetes version ${version}`);
  return numbers.split(".").map(Number).join(".");
}
