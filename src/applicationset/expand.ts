import { ARGO_API_VERSION, RESOURCES_FINALIZER } from "../argocd/application.ts";
import { APPLICATION_SHAPE } from "../argocd/application-shape.ts";
import { FieldError } from "../argocd/field-error.ts";
import { conform, isZero, type Shape } from "../argocd/shape.ts";
import { loadFunctionsFor } from "../gotemplate/index.ts";
import { asFault, type Fault } from "../model/errors.ts";
import { type FieldPath, type JsonObject, objectAt, stringAt, toJsonText, valueAt } from "../model/json.ts";
import { MAX_APPLICATIONS_PER_SET } from "../model/limits.ts";
import type { ExpandOptions, Gap, GeneratorContext, Row } from "./generators/generator.ts";
import { ENTRY_SHAPE, kindsOf, runChild, runGenerator } from "./generators/index.ts";
import { toJsonObject } from "./parameters.ts";
import { syncsProgressively } from "./policy.ts";
import { overrideTemplate } from "./template-override.ts";
import { applyTemplatePatch, TEMPLATE_PATCH_PATH } from "./template-patch.ts";
import { openTemplating, pastLimit, type Templating } from "./templating.ts";

export type { ExpandOptions };

export interface GeneratedApplication {
  /** Not yet validated or normalised: its name or project may be empty. */
  readonly object: JsonObject;
  /** The index in `spec.generators`. */
  readonly generator: number;
  readonly parameters: JsonObject;
  /** The files or folders of the side under review that gave the parameters. */
  readonly files: string[];
}

export interface Expansion {
  /** All of them, duplicates and invalid ones included. None with a `fault`, since Argo CD then writes nothing. */
  readonly applications: GeneratedApplication[];
  readonly gaps: Gap[];
  /** The files and folders of the side under review that git generators matched. Known even with a `fault`. */
  readonly inputs: string[];
  readonly fault: Fault | undefined;
}

type SetSpec = {
  goTemplate?: boolean;
  goTemplateOptions?: string[];
  generators?: JsonObject[];
  template?: JsonObject;
  templatePatch?: string;
  syncPolicy?: { preserveResourcesOnDeletion?: boolean };
  applyNestedSelectors?: boolean;
};

const SPEC_SHAPE: Shape = {
  fields: {
    goTemplate: "boolean",
    goTemplateOptions: { list: "string" },
    generators: { list: ENTRY_SHAPE },
    template: APPLICATION_SHAPE,
    templatePatch: "string",
    syncPolicy: { fields: { preserveResourcesOnDeletion: "boolean" } },
    applyNestedSelectors: "boolean",
  },
};

/** The Applications that Argo CD's ApplicationSet controller generates from a set. Never rejects with a Fault. */
export async function expandSet(set: JsonObject, options: ExpandOptions): Promise<Expansion> {
  const gaps = new Map<string, Gap>();
  const inputs = new Set<string>();
  let applications: GeneratedApplication[] = [];
  let fault: Fault | undefined;
  try {
    const spec = conform(set.spec, SPEC_SHAPE, ["spec"]) as SetSpec;
    if (spec.goTemplate) await loadFunctionsFor(toJsonText(spec));
    applications = await generateAll(set, spec, {
      ...options,
      setName: stringAt(set, "metadata", "name") ?? "",
      project: stringAt(spec.template, "spec", "project") ?? "",
      applyNestedSelectors: spec.applyNestedSelectors === true,
      templating: openTemplating(spec),
      produced: { rows: 0 },
      inputs,
      addGap: (gap) => gaps.set(gap.message, gap),
      runChild,
    });
  } catch (error) {
    // A template can build a string too long to hold, or a map that holds itself.
    fault = error instanceof RangeError ? pastLimit("A parameter is too large or too deep") : asFault(error);
  }
  return { applications, gaps: [...gaps.values()], inputs: [...inputs], fault };
}

async function generateAll(set: JsonObject, spec: SetSpec, context: GeneratorContext): Promise<GeneratedApplication[]> {
  const applications: GeneratedApplication[] = [];
  const isProgressive = syncsProgressively(set, context.settings);
  for (const [generator, entry] of (spec.generators ?? []).entries()) {
    for (const kind of kindsOf(entry)) {
      const path = ["spec", "generators", generator];
      const rows = await runGenerator(kind, { entry, path }, context);
      if (applications.length + rows.length > MAX_APPLICATIONS_PER_SET) {
        throw pastLimit(`It generates over ${MAX_APPLICATIONS_PER_SET} Applications`);
      }
      const own = objectAt(entry, kind, "template");
      const template = {
        object: overrideTemplate(own, spec.template ?? {}),
        own,
        ownPath: [...path, kind, "template"],
      };
      for (const row of rows) {
        const parameters = toJsonObject(row.parameters);
        const rendered = renderApplication(row, { spec, template, templating: context.templating });
        const object = {
          apiVersion: ARGO_API_VERSION,
          kind: "Application",
          metadata: { ...objectAt(rendered, "metadata"), namespace: context.namespace },
          spec: isProgressive ? withoutAutomation(objectAt(rendered, "spec")) : objectAt(rendered, "spec"),
        };
        applications.push({ object, generator, parameters, files: [...row.files] });
      }
    }
  }
  return applications;
}

interface Template {
  readonly object: JsonObject;
  /** The part that the generator gave, and where it stands. */
  readonly own: JsonObject;
  readonly ownPath: FieldPath;
}

function renderApplication(row: Row, from: { spec: SetSpec; template: Template; templating: Templating }): JsonObject {
  const { spec, template, templating } = from;
  try {
    let application = template.object;
    // With no parameters Argo CD takes the template as it stands, and adds no finalizer either.
    if (Object.keys(row.parameters).length > 0) {
      application = templating.renderObject(application, row.parameters, ["spec", "template"]);
      const metadata = objectAt(application, "metadata");
      if (!metadata.finalizers && !spec.syncPolicy?.preserveResourcesOnDeletion) {
        application.metadata = { ...metadata, finalizers: [RESOURCES_FINALIZER] };
      }
    }
    if (spec.templatePatch === undefined) return application;
    return applyTemplatePatch(
      application,
      templating.renderText(spec.templatePatch, row.parameters, TEMPLATE_PATCH_PATH),
    );
  } catch (error) {
    throw error instanceof FieldError ? attribute(error, row, template) : error;
  }
}

/** Says which file's parameters failed, and points at the generator's template where the field came from there. */
function attribute(error: FieldError, row: Row, template: Template): FieldError {
  const field = error.path.slice(2);
  const isOwn = error.path[1] === "template" && !isZero(valueAt(template.own, ...field));
  const origin = row.files.length > 0 ? ` (with the parameters from ${row.files.join(" and ")})` : "";
  return new FieldError(isOwn ? [...template.ownPath, ...field] : error.path, error.message + origin, {
    cause: error.cause,
  });
}

/** Under RollingSync the controller starts each sync itself. */
function withoutAutomation(spec: JsonObject): JsonObject {
  const syncPolicy = objectAt(spec, "syncPolicy");
  if (!syncPolicy.automated) return spec;
  return {
    ...spec,
    syncPolicy: { ...syncPolicy, automated: { ...objectAt(syncPolicy, "automated"), enabled: false } },
  };
}
