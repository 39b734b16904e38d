import { readableText } from "../git/readable-text.ts";
import { RESOURCE_FIELDS } from "../kubernetes/kustomization.ts";
import { parseDocument } from "../kubernetes/yaml/index.ts";
import { isAmong, PACKAGE_FILE, withFolders } from "../queries/inputs.ts";
import { MAY_CHANGE_ROOTS, NAMES_SOURCE } from "../queries/prefilters.ts";
import type { Sides } from "../sides/sides.ts";
import { asFault } from "../support/errors.ts";
import { isEqual, valueAt } from "../support/json.ts";
import { childOf, parentOf } from "../support/paths.ts";
import type { Discovery } from "./discover.ts";
import { SEARCHED_FILE } from "./heuristics.ts";

const YAML_FILE = /\.ya?ml$/;
const STATES_KIND = /^(?:kind|\s*"kind"):/m;

/** Whether the head must have the same roots as the base, so that it need not be searched. */
export async function keepsRoots(sides: Sides, found: () => Promise<Discovery>): Promise<boolean> {
  const { changedFiles, addedOrDeleted, reachesOnlyReaders, configs } = sides;
  if (!reachesOnlyReaders) return false;
  if (configs.base.instances) return true;
  if ((await Promise.all(changedFiles.map((path) => mayChangeRoots(path, sides)))).includes(true)) return false;
  const { instances, passedOver, watched } = await found();
  const watchedPaths = new Set(watched);
  const candidates = new Set([...instances.flatMap(({ roots }) => roots), ...passedOver].map(({ path }) => path));
  // A new values file in a candidate's chart may be a new environment.
  const isInCandidate = (path: string): boolean => chartsAbove(path, sides).some((each) => candidates.has(each || "."));
  return !changedFiles.some((path) => isAmong(path, watchedPaths)) && !addedOrDeleted.some(isInCandidate);
}

/**
 * A file can make or unmake a root if it names one of Argo CD's objects, changes what it includes, or gains or loses
 * every `repoURL`. So can a new or deleted file outside any chart, if it may be values or a program.
 */
async function mayChangeRoots(path: string, sides: Sides): Promise<boolean> {
  const entries = [sides.base, sides.head].map(({ snapshot }) => ({ snapshot, entry: snapshot.entry(path) }));
  const [before, after] = await Promise.all(
    entries.map(async ({ snapshot, entry }) => (entry ? readableText(snapshot, entry) : "")),
  );
  if (before === undefined || after === undefined || MAY_CHANGE_ROOTS.test(before + after)) return true;
  if (NAMES_SOURCE.test(before) !== NAMES_SOURCE.test(after)) return true;
  if (entries.every(({ entry }) => entry))
    return PACKAGE_FILE.test(path) && !isEqual(partsNamedIn(before), partsNamedIn(after));
  if (PACKAGE_FILE.test(path) || path.includes("helmfile")) return true;
  if (!SEARCHED_FILE.test(path) || (chartsAbove(path, sides).length > 0 && !path.endsWith("sonnet"))) return false;
  return !YAML_FILE.test(path) || !STATES_KIND.test(before + after);
}

function chartsAbove(path: string, { base }: Sides): string[] {
  return [...withFolders([parentOf(path)])].filter((folder) => base.snapshot.entry(childOf(folder, "Chart.yaml")));
}

/** What a kustomization or a chart includes. */
function partsNamedIn(text: string): unknown {
  try {
    const content = parseDocument(text);
    return [...RESOURCE_FIELDS, "helmCharts", "dependencies"].map((key) => valueAt(content, key));
  } catch (error) {
    return asFault(error).message;
  }
}
