import { posix } from "node:path";
import { tryParseYaml } from "../../fleet/try-parse.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { NAMES_SOURCE } from "../../queries/prefilters.ts";
import { listAt, stringAt } from "../../support/json.ts";
import { parentOf } from "../../support/paths.ts";
import type { RootCandidate } from "./candidate.ts";
import { pathAndAncestors } from "./folder-hints.ts";
import { type SearchedTree, textOrEmpty } from "./scan.ts";
import { valuesFinder } from "./values-files.ts";

// Finds the Helm charts that may render Applications.

const PART_OF_A_CHART = /^(templates|charts|Chart\.yaml|values.*\.ya?ml)$/;
const REMOTE_DEPENDENCY = /repository: *["']?(https?|oci):/;

/** The outermost chart that this file is a part of. */
export function chartHolding(path: string, snapshot: Snapshot): string | undefined {
  const names = path.split("/");
  const folderAt = (index: number): string => names.slice(0, index).join("/");
  const depth = names.findIndex(
    (name, index) => PART_OF_A_CHART.test(name) && snapshot.entry(posix.join(folderAt(index), "Chart.yaml")),
  );
  return depth < 0 ? undefined : folderAt(depth);
}

/** The charts that have one of these files as a template or values, or that can read it through `.Files`. */
export async function chartsUsing(files: readonly TreeEntry[], snapshot: Snapshot): Promise<string[]> {
  const owning = files.flatMap(({ path }) => chartHolding(path, snapshot) ?? []);
  const above = new Set(files.flatMap(({ path }) => ["", ...pathAndAncestors(parentOf(path))]));
  const others = [...above].filter(
    (folder) => snapshot.entry(posix.join(folder, "Chart.yaml")) && !owning.includes(folder),
  );
  const readers = others.map(async (folder) => {
    return (await templatesMention(".Files", folder, snapshot))
      ? [chartHolding(posix.join(folder, "Chart.yaml"), snapshot) ?? folder]
      : [];
  });
  return [...owning, ...(await Promise.all(readers)).flat()];
}

/** The charts whose values pass a `repoURL` to a remote dependency, which may make Applications of it. */
export async function wrappersOfRemoteParents({ searched, snapshot }: SearchedTree): Promise<string[]> {
  const wrappers = manifestsAmong(searched).map(async (manifest) => {
    const folder = parentOf(manifest.path);
    const values = snapshot.entry(posix.join(folder, "values.yaml"));
    if (values?.kind !== "file" || !REMOTE_DEPENDENCY.test(await textOrEmpty(manifest, snapshot))) return [];
    return NAMES_SOURCE.test(await textOrEmpty(values, snapshot)) ? [folder] : [];
  });
  return (await Promise.all(wrappers)).flat();
}

/** These charts and those that depend on them: each with its defaults, then with each environment's values. */
export async function chartCandidates(naming: ReadonlySet<string>, tree: SearchedTree): Promise<RootCandidate[]> {
  if (naming.size === 0) return [];
  const findValues = valuesFinder(tree);
  const charts = await withDependants(naming, tree);
  const candidates = [...charts]
    .filter((folder) => !tree.folderHints.isTestData(folder))
    .map(async (folder): Promise<RootCandidate[]> => {
      const path = folder || ".";
      const variants = (await findValues(folder)).map(({ variant, files }): RootCandidate => {
        const valueFiles = files.map((file) => posix.relative(`/${folder}`, `/${file}`));
        return { kind: "chart", root: { path, helm: { valueFiles } }, variant };
      });
      const hasNoValues = variants.length === 0 && (await readsAbsentValues(folder, tree.snapshot));
      return [{ kind: "chart", root: { path }, hasNoValues }, ...variants];
    });
  return (await Promise.all(candidates)).flat();
}

async function readsAbsentValues(folder: string, snapshot: Snapshot): Promise<boolean> {
  const values = snapshot.resolve(posix.join(folder, "values.yaml"));
  if (values?.kind === "file" && /^[^#\s-]/m.test(await textOrEmpty(values, snapshot))) return false;
  return templatesMention(".Values", folder, snapshot);
}

async function templatesMention(word: string, folder: string, snapshot: Snapshot): Promise<boolean> {
  const templates = snapshot.descendants(posix.join(folder, "templates")).filter(({ kind }) => kind === "file");
  const texts = await Promise.all(templates.map((template) => textOrEmpty(template, snapshot)));
  return texts.some((text) => text.includes(word));
}

async function withDependants(charts: ReadonlySet<string>, { searched, snapshot }: SearchedTree): Promise<Set<string>> {
  const manifests = manifestsAmong(searched);
  const links = await Promise.all(manifests.map((manifest) => localDependencies(manifest, snapshot)));
  const all = new Set(charts);
  for (const chart of all) {
    for (const [index, { path }] of manifests.entries()) if (links[index]?.includes(chart)) all.add(parentOf(path));
  }
  return all;
}

function manifestsAmong(searched: readonly TreeEntry[]): TreeEntry[] {
  return searched.filter(({ name }) => name === "Chart.yaml");
}

async function localDependencies(manifest: TreeEntry, snapshot: Snapshot): Promise<string[]> {
  const text = await textOrEmpty(manifest, snapshot);
  if (!text.includes("file://")) return [];
  return listAt(tryParseYaml(text), "dependencies").flatMap((dependency) => {
    const relative = /^file:\/\/(.*)/.exec(stringAt(dependency, "repository") ?? "")?.[1];
    return relative ? (snapshot.resolve(posix.join(parentOf(manifest.path), relative))?.path ?? []) : [];
  });
}
