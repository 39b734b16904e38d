import { APPLICATION_SHAPE } from "../argocd/application-shape.ts";
import { conform, type GoShape } from "../argocd/shape.ts";
import { loadFunctionsFor } from "../gotemplate/index.ts";
import type { Gap } from "../model/fleet.ts";
import { asFault, type Fault } from "../support/errors.ts";
import { type JsonObject, objectAt, stringAt, toJsonText } from "../support/json.ts";
import { MAX_APPLICATIONS_PER_SET } from "../support/limits.ts";
import { applicationRenderer } from "./application-renderer.ts";
import type { ExpandOptions, GeneratorContext, Requests } from "./generators/generator.ts";
import { ENTRY_SHAPE, kindsOf, runChild, runGenerator } from "./generators/index.ts";
import { toJsonObject } from "./parameters.ts";
import { syncsProgressively } from "./policy.ts";
import { openTemplating, pastLimit } from "./templating.ts";

// Mirrors Argo CD v3.5.1: applicationset/controllers/template/template.go.
// Mirrors Argo CD v3.5.1: applicationset/generators/generator_spec_processor.go.

export type { ExpandOptions };

export interface GeneratedApplication {
  /** Not yet validated or normalised: its name or project may be empty. */
  readonly object: JsonObject;
  /** The index in `spec.generators`. */
  readonly generator: number;
  readonly parameters: JsonObject;
  /** The files or folders of the side under review that gave the parameters. */
  readonly files: string[];
  /** The name of the cluster that a cluster generator made it for. */
  readonly cluster: string | undefined;
}

export interface Expansion {
  /** Duplicates and invalid ones included. Empty if there is a `fault`, since Argo CD then writes nothing. */
  readonly applications: GeneratedApplication[];
  readonly gaps: Gap[];
  /** The files and folders of the side under review that git generators matched. Known even with a `fault`. */
  readonly inputs: string[];
  readonly requests: Requests;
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

const SPEC_SHAPE: GoShape = {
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
  const requests: Requests = { selections: [], unmatched: [], searches: [] };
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
      requests,
      addGap: (gap) => gaps.set(gap.message, gap),
      runChild,
    });
  } catch (error) {
    // A template can build a string too long to hold, or a map that holds itself.
    fault = error instanceof RangeError ? pastLimit("A parameter is too large or too deep") : asFault(error);
  }
  return { applications, gaps: [...gaps.values()], inputs: [...inputs], requests, fault };
}

async function generateAll(set: JsonObject, spec: SetSpec, context: GeneratorContext): Promise<GeneratedApplication[]> {
  const applications: GeneratedApplication[] = [];
  const { namespace, templating } = context;
  const common = {
    namespace,
    templating,
    template: spec.template ?? {},
    patch: spec.templatePatch,
    addsFinalizer: !spec.syncPolicy?.preserveResourcesOnDeletion,
    isProgressive: syncsProgressively(set, context.settings),
  };
  for (const [generator, entry] of (spec.generators ?? []).entries()) {
    for (const kind of kindsOf(entry)) {
      const path = ["spec", "generators", generator];
      const rows = await runGenerator(kind, { entry, path }, context);
      if (applications.length + rows.length > MAX_APPLICATIONS_PER_SET) {
        throw pastLimit(`It generates over ${MAX_APPLICATIONS_PER_SET} Applications`);
      }
      const override = { template: objectAt(entry, kind, "template"), path: [...path, kind, "template"] };
      const render = applicationRenderer({ ...common, override });
      for (const row of rows) {
        // Copied before rendering, since a template can change its parameters with sprig's `set`.
        const parameters = templating.isGo ? toJsonObject(row.parameters) : (row.parameters as JsonObject);
        applications.push({ object: render(row), generator, parameters, files: [...row.files], cluster: row.cluster });
      }
    }
  }
  return applications;
}
