import { posix } from "node:path";
import type { FileExplanation } from "../model/explanation.ts";
import type { App, Definition } from "../model/fleet.ts";
import { inOrder } from "../plan/order.ts";
import { maskSecrets } from "../secrets/index.ts";
import { UsageError } from "../support/errors.ts";
import { isWithin } from "../support/paths.ts";
import { changedInputs } from "../trace/changed-inputs.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { EVALUATION_RULES } from "./render.ts";

/** Which Applications read a file, and through what. `file` is a path from the repository's root. */
export function explainFile(options: RefOptions & { readonly file: string }): Promise<FileExplanation> {
  return atRef(options, { renders: false }, async (loaded) => {
    const { snapshot } = loaded.fleet.sides.head;
    const entry = snapshot.resolve(posix.normalize(options.file));
    if (entry?.kind !== "file")
      throw new UsageError(`${options.file} is no file of this repository. Give its path from the repository's root.`);
    const file = entry.path;
    const asChange = { changedFiles: [file] };
    const reads = ({ preparation }: Pick<App, "preparation">): boolean =>
      changedInputs(preparation, asChange).length > 0;

    const applications = loaded.applications.flatMap((app) => {
      const through = reads(app) ? howItReads(file, app) : howItDefines(file, app.definition);
      const { instance, namespace, name, environment } = app;
      return through === undefined ? [] : [{ instance: instance.name, namespace, name, environment, through }];
    });
    const roots = loaded.instances.flatMap(({ name, roots: own }) =>
      own.filter(reads).map(({ path }) => ({ instance: name, path })),
    );
    const findings = (await loaded.check([], EVALUATION_RULES)).filter(({ environment }) => environment === undefined);
    const explanation = { schemaVersion: 1 as const, file, applications: inOrder(applications), roots, findings };
    return maskSecrets(explanation, { instances: loaded.instances });
  });
}

function howItReads(file: string, { preparation: { sources } }: App): string {
  const asValues = sources.find(({ valueFiles }) => valueFiles.some(({ path }) => path === file));
  const local = sources.filter(({ tool, fetched }) => tool !== "none" && fetched?.local === "side");
  const source = asValues ?? local.find(({ directory }) => isWithin(file, directory)) ?? local[0] ?? sources[0];
  const place = source?.spec.chart ?? (source?.directory || ".");
  if (asValues || source?.spec.chart) return `as a values file of the chart ${place}`;
  if (source?.tool === "helm") return `through the chart ${place}`;
  if (source?.tool === "kustomize") return `through the kustomization ${place}`;
  return source?.tool === "plugin" ? `through the plugin that renders ${place}` : `through the folder ${place}`;
}

/** Undefined unless the file gives the Application's own manifest. */
function howItDefines(file: string, { rendered, generated, parent }: Definition): string | undefined {
  if (parent.type !== "set") return rendered?.file === file ? "as its own manifest" : undefined;
  if (generated?.files.includes(file)) return `through the git generator of the set ${parent.name}`;
  return parent.definition.rendered?.file === file ? `as the manifest of its set ${parent.name}` : undefined;
}
