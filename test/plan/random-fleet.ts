import * as fc from "fast-check";
import { app, set } from "../discovery/support.ts";
import type { Files } from "../support/files.ts";
import { chart, configMap } from "../support/review.ts";
import { PARENTS } from "./parents.ts";
import { valueFile } from "./support.ts";

// Small fleets with no config, in the layouts that discovery and the prefilters find hardest.

const NAMES = ["shop", "cart", "archive", "vendor", "e2e", "test", "examples"];

/** What a service's folder holds, by its tool. The last two also read a file in `shared`. */
const SOURCES = {
  plain: (folder: string, value: string): Files => ({ [`${folder}/map.yaml`]: valueFile(value) }),
  helm: (folder: string, value: string) => chart(folder, { "map.yaml": valueFile("{{ .Values.value }}") }, { value }),
  kustomize: (folder: string, value: string): Files => ({
    [`${folder}/kustomization.yaml`]: `resources: [../../../shared]\ncommonAnnotations: { value: "${value}" }\n`,
  }),
  jsonnet: (folder: string, value: string): Files => ({
    [`${folder}/main.jsonnet`]: `(import '../../../shared/map.libsonnet') + { data+: { value: '${value}' } }`,
  }),
};

const service = fc.record({
  name: fc.constantFrom(...NAMES),
  tool: fc.constantFrom(...(Object.keys(SOURCES) as (keyof typeof SOURCES)[])),
  /** Its own file, the computed parent, or a set over clusters that git does not hold. */
  definedBy: fc.constantFrom("file", "file", "parent", "parent", "set"),
  edit: fc.constantFrom("none", "none", "value", "new file", "deleted file", "added", "deleted"),
});

export const randomFleet = fc.record({
  services: fc.uniqueArray(service, { minLength: 1, maxLength: 3, selector: ({ name }) => name, size: "max" }),
  parent: fc.constantFrom(...Object.keys(PARENTS)),
  parentIsRoot: fc.boolean(),
  editsShared: fc.constantFrom(false, false, false, true),
  /** Picks the file whose blob the clone lacks. */
  missingBlob: fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, { arbitrary: fc.nat(), weight: 1 }),
});

export type RandomFleet = typeof randomFleet extends fc.Arbitrary<infer Fleet> ? Fleet : never;

/** One side's files, and the paths that are applied from outside git. */
export function sideOf(fleet: RandomFleet, side: "base" | "head") {
  const isHead = side === "head";
  const shared = isHead && fleet.editsShared ? "2" : "1";
  const files: Files = {
    "shared/kustomization.yaml": "resources: [map.yaml]\n",
    "shared/map.yaml": valueFile(shared),
    "shared/map.libsonnet": JSON.stringify(configMap("settings", { shared })),
  };
  const anchors = ["api", "web"].map((name) => ({ name, tool: "plain", definedBy: "file", edit: "none" }) as const);
  const present = [...anchors, ...fleet.services].filter(({ edit }) => edit !== (isHead ? "deleted" : "added"));
  const roots: string[] = [];
  for (const { name, tool, definedBy, edit } of present) {
    const [path, definition] = [`services/${name}/k8s`, `services/${name}/argocd.yaml`];
    Object.assign(files, SOURCES[tool](path, isHead && edit === "value" ? "2" : "1"));
    if (edit === (isHead ? "new file" : "deleted file"))
      files[`${path}/${tool === "helm" ? "templates/" : ""}more.yaml`] = valueFile("1", { name: "more" });
    if (definedBy === "parent") continue;
    const overClusters = { clusters: { selector: { matchLabels: { role: "spoke" } } } };
    files[definition] =
      definedBy === "set" ? set(name, overClusters, `${name}-{{name}}`, { path }) : app(name, { path });
    roots.push(definition);
  }
  if (fleet.services.some(({ definedBy }) => definedBy === "parent")) {
    const children = present.filter(({ definedBy }) => definedBy === "parent");
    const built = PARENTS[fleet.parent](
      "parent",
      children.map(({ name }) => ({ name, path: `services/${name}/k8s` })),
    );
    Object.assign(files, built, !fleet.parentIsRoot && { "root.yaml": app("root", { path: "parent" }) });
    roots.push(fleet.parentIsRoot ? "parent" : "root.yaml");
  }
  return { files, roots };
}
