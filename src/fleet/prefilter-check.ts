import { ARGO_API_VERSION, argoKindOf } from "../argocd/application.ts";
import { clusterFromSecret } from "../argocd/clusters.ts";
import { isCrdObject } from "../kubernetes/identity.ts";
import type { App } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import { MAY_CONCERN_ARGO_CD, NAMES_CRD } from "../queries/prefilters.ts";
import { NotEvaluatedError } from "../support/errors.ts";
import { type JsonObject, stringAt } from "../support/json.ts";
import { installationIn } from "./installation.ts";

/**
 * Loading skips Applications whose files do not match the prefilters. If one of them renders a CRD or an object that
 * Argo CD reads after all, this sets its `unforeseen`.
 */
export async function checkPrefilters(app: App, rendered: readonly RenderedObject[]): Promise<void> {
  const objects = rendered.map(({ object }) => object);
  const forArgoCd = objects.find((object) => isReadByArgoCd(object, app));
  if (forArgoCd && !(await app.preparation.mentions(MAY_CONCERN_ARGO_CD)))
    app.unforeseen = unforeseen(forArgoCd, ARGO_API_VERSION);
  const crd = objects.find(isCrdObject);
  if (crd && !(await app.preparation.mentions(NAMES_CRD)))
    app.unforeseen ??= unforeseen(crd, "apiextensions.k8s.io/v1");
}

function isReadByArgoCd(object: JsonObject, { instance, manifest }: App): boolean {
  if (argoKindOf(object)) return true;
  const namespace = stringAt(object, "metadata", "namespace") || manifest.spec.destination.namespace;
  if (namespace !== instance.settings.namespace) return false;
  if (object.kind === "Secret") return clusterFromSecret(object) !== undefined;
  const { values, parameters } = installationIn(object) ?? {};
  return (values ?? parameters) !== undefined;
}

function unforeseen(object: JsonObject, apiVersion: string): NotEvaluatedError {
  const what = `${stringAt(object, "kind")} ${stringAt(object, "metadata", "name")}`;
  return new NotEvaluatedError(
    `This Application renders ${what}, but none of its files says so in plain text, so what follows from it was not evaluated.`,
    { reason: "limit", remedy: `Add the comment "# ${apiVersion}" to the file that makes it, or run diff with --all.` },
  );
}
