import { ARGO_API_VERSION, RESOURCES_FINALIZER } from "../argocd/application.ts";
import { FieldError } from "../argocd/field-error.ts";
import { isZero } from "../argocd/shape.ts";
import { type FieldPath, type JsonObject, objectAt, valueAt } from "../support/json.ts";
import type { Row } from "./generators/generator.ts";
import { compileObject } from "./object-template.ts";
import { overrideTemplate } from "./template-override.ts";
import { applyTemplatePatch, TEMPLATE_PATCH_PATH } from "./template-patch.ts";
import type { Templating } from "./templating.ts";

// Mirrors Argo CD v3.5.1: applicationset/controllers/template/template.go.

export interface ApplicationRendererOptions {
  readonly namespace: string;
  readonly templating: Templating;
  readonly template: JsonObject;
  /** The generator's own template, and where it stands. */
  readonly override: { readonly template: JsonObject; readonly path: FieldPath };
  readonly patch: string | undefined;
  readonly addsFinalizer: boolean;
  /** Under RollingSync the controller starts each sync itself. */
  readonly isProgressive: boolean;
}

/** Makes one generator's rows into Applications: the template, the finalizer, the patch, then the set's namespace. */
export function applicationRenderer(options: ApplicationRendererOptions): (row: Row) => JsonObject {
  const { namespace, templating, override, patch } = options;
  const template = overrideTemplate(override.template, options.template);
  const finalized = options.addsFinalizer
    ? { ...template, metadata: { finalizers: [RESOURCES_FINALIZER], ...objectAt(template, "metadata") } }
    : template;
  const render = compileObject(finalized, ["spec", "template"], templating);

  return (row) => {
    try {
      // With no parameters Argo CD takes the template as it stands, and adds no finalizer either.
      let application = isZero(row.parameters) ? template : render(row.parameters);
      if (patch !== undefined) {
        application = applyTemplatePatch(
          application,
          templating.renderText(patch, row.parameters, TEMPLATE_PATCH_PATH),
        );
      }
      const spec = objectAt(application, "spec");
      return {
        apiVersion: ARGO_API_VERSION,
        kind: "Application",
        metadata: { ...objectAt(application, "metadata"), namespace },
        spec: options.isProgressive ? withoutAutomation(spec) : spec,
      };
    } catch (error) {
      throw error instanceof FieldError ? attribute(error, row, override) : error;
    }
  };
}

/** Adds the parameter files to an error's message. If the generator's own template set the field, points there. */
function attribute(error: FieldError, row: Row, override: ApplicationRendererOptions["override"]): FieldError {
  const field = error.path.slice(2);
  const isOverridden = error.path[1] === "template" && !isZero(valueAt(override.template, ...field));
  const origin = row.files.length > 0 ? ` (with the parameters from ${row.files.join(" and ")})` : "";
  return new FieldError(isOverridden ? [...override.path, ...field] : error.path, error.message + origin, {
    cause: error.cause,
  });
}

function withoutAutomation(spec: JsonObject): JsonObject {
  const syncPolicy = objectAt(spec, "syncPolicy");
  if (!syncPolicy.automated) return spec;
  return {
    ...spec,
    syncPolicy: { ...syncPolicy, automated: { ...objectAt(syncPolicy, "automated"), enabled: false } },
  };
}
