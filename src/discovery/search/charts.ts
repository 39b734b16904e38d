import { posix } from "node:path";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Candidate } from "./candidate.ts";

const VALUES_FOLDER = /^(values|envs?|environments?|clusters?|overlays?|stages?)$/;
const NO_ENVIRONMENT = /^(schema|example|sample|template|lint|ci|common|base|defaults?|global|secrets?|shared)$/;

/** The outermost chart whose templates hold this file, or whose Chart.yaml it is. */
export function chartHolding(path: string, snapshot: Snapshot): string | undefined {
  const names = path.split("/");
  for (const [index, name] of names.entries()) {
    const folder = names.slice(0, index).join("/");
    if (/^(templates|charts|Chart\.yaml)$/.test(name) && snapshot.entry(posix.join(folder, "Chart.yaml")))
      return folder;
  }
  return undefined;
}

/** The chart with its defaults, then with each values file that may stand for an environment. */
export function chartCandidates(folder: string, snapshot: Snapshot): Candidate[] {
  const path = folder || ".";
  const variants = snapshot.descendants(folder).flatMap((entry): Candidate[] => {
    const file = posix.relative(path, entry.path);
    const variant = entry.kind === "file" ? variantOf(file) : undefined;
    if (!variant || NO_ENVIRONMENT.test(variant)) return [];
    return [{ kind: "chart", root: { path, helm: { valueFiles: [file] } }, variant }];
  });
  return [{ kind: "chart", root: { path } }, ...variants];
}

/** `values-prod.yaml`, `prod.values.yaml`, `prod.yaml`, `values/prod.yaml`, `envs/prod/values.yaml`. */
function variantOf(file: string): string | undefined {
  const [first = "", ...rest] = /^(.*)\.ya?ml$/.exec(file)?.[1]?.split("/") ?? [];
  const bare = (stem: string): string => stem.replace(/^values([-_.]|$)|[-_.]values$/, "");
  if (rest.length === 0) return /^(Chart|requirements|kustomization|\..*)$/.test(first) ? undefined : bare(first);
  if (!VALUES_FOLDER.test(first) || (rest.length > 1 && rest.at(-1) !== "values")) return undefined;
  return rest.map(bare).filter(Boolean).join("-");
}
