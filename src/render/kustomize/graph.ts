import type { Snapshot } from "../../model/snapshot.ts";
import type { Sources } from "../../model/sources.ts";
import { asFault, type Fault, RefusedError } from "../../support/errors.ts";
import { MAX_SOURCE_FILES } from "../../support/limits.ts";
import { memoize, once } from "../../support/memo.ts";
import { childOf } from "../../support/paths.ts";
import { hashOf } from "../../system/hash.ts";
import type { Source } from "../contract.ts";
import { limitFault } from "../faults.ts";
import { combineFeatures, type TemplateFeatures } from "../helm/analysis/features.ts";
import type { InputGroups } from "../input-groups.ts";
import { digestOf, type Input, type Layout } from "../inputs.ts";
import { type Derived, memoByView } from "../reuse.ts";
import type { BuildOptions } from "./build-options.ts";
import { additionsOf } from "./edits.ts";
import { surveyFolder } from "./folder.ts";
import type { Clone, Place, Survey } from "./survey.ts";

/** Where the source's own repository is laid out. Remote bases stand beside it. */
export const MOUNT = "wetdiff-source";

/** All that one `kustomize build` reads. */
export interface Graph extends Derived {
  layout(): Layout;
  readonly size: number;
  readonly digest: string;
  /** By kustomization. */
  readonly inputs: InputGroups;
  /** Set when it inflates charts. */
  readonly charts: TemplateFeatures | undefined;
  readonly neededOptions: readonly string[];
  /** Set when every file is one of this snapshot's, unchanged and at its own path. */
  verbatimFrom(): Snapshot | undefined;
  readonly fault: Fault | undefined;
}

const surveys = memoByView<Survey>();
const digests = new WeakMap<Survey, string>();

export function graphOf(source: Source, options: BuildOptions): Promise<Graph> {
  const { request, fetched, directory, services } = source;
  const { sources } = request;
  const additions = additionsOf(source);
  const variant = JSON.stringify(options.enablesHelm && request.repositories);
  const survey = (place: Place): Promise<Survey> =>
    surveys({ sources, fetched: place.fetched }, `${variant} ${nameOf(place)}`, () =>
      surveyFolder(place, { request, options }),
    );
  const start: Place = { fetched, mount: MOUNT, directory };
  const key = JSON.stringify([variant, directory, fetched.snapshot.entry(directory)?.id, additions]);
  return services.graphs({ sources, fetched }, key, async () => {
    const first = await (additions ? surveyFolder(start, { request, options, additions }) : survey(start));
    return joined(await closure(start, first, survey), fetched.snapshot);
  });
}

/** A cycle ends here, and is left for kustomize to refuse. */
async function closure(start: Place, first: Survey, survey: (place: Place) => Promise<Survey>): Promise<Survey[]> {
  const seen = new Set([nameOf(start)]);
  const all = [first];
  for (let wave = [first]; wave.length > 0 && seen.size <= MAX_SOURCE_FILES; all.push(...wave)) {
    const named = wave.flatMap(({ folders }) => folders);
    wave = await Promise.all(named.filter((place) => !seen.has(nameOf(place)) && seen.add(nameOf(place))).map(survey));
  }
  return all;
}

function joined(all: readonly Survey[], snapshot: Snapshot): Graph {
  const size = all.reduce((sum, survey) => sum + survey.layout.size, 0);
  const faults = all.flatMap((survey) => survey.faults);
  if (size > MAX_SOURCE_FILES) faults.push(limitFault(`kustomize would read more than ${MAX_SOURCE_FILES} files`));
  const charts = all.flatMap((survey) => survey.charts);
  const clones = all.flatMap((survey) => survey.clones);
  const layout = once(() => mergedLayout(all));
  const isOwn = ([path, input]: [string, Input]): boolean =>
    input.fetched?.snapshot === snapshot && path === childOf(MOUNT, input.path);
  return {
    layout,
    size,
    digest: hashOf(all.map((survey) => memoize(digests, survey, () => digestOf(survey.layout)))),
    inputs: all.map((survey) => survey.inputs),
    charts: charts.length > 0 ? combineFeatures(charts) : undefined,
    neededOptions: [...new Set(all.flatMap((survey) => [...survey.neededOptions]))],
    verbatimFrom: () => (charts.length === 0 && [...layout()].every(isOwn) ? snapshot : undefined),
    fault: faults.find((fault) => fault instanceof RefusedError) ?? faults[0],
    watched: all.flatMap((survey) => survey.watched),
    holdsFor: clones.length > 0 ? (sources) => areSame(clones, sources) : undefined,
  };
}

/** A file that was rewritten for one kustomization stays so, though another names it too. */
function mergedLayout(all: readonly Survey[]): Layout {
  const layout = new Map<string, Input>();
  for (const survey of all) {
    for (const [path, input] of survey.layout) if (!layout.has(path) || !input.fetched) layout.set(path, input);
  }
  return layout;
}

/** A remote base may be this very repository, and so differ from side to side. */
async function areSame(clones: readonly Clone[], sources: Sources): Promise<boolean> {
  const isSame = async ({ repoURL, revision, result }: Clone): Promise<boolean> => {
    const now = await sources.git(repoURL, revision).catch(asFault);
    if (now instanceof Error || result instanceof Error) return now === result;
    return now.snapshot === result.snapshot && now.local === result.local;
  };
  return (await Promise.all(clones.map(isSame))).every(Boolean);
}

function nameOf({ mount, directory }: Place): string {
  return childOf(mount, directory);
}
