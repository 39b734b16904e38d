import { type Fault, RefusedError } from "../../model/errors.ts";
import { MAX_SOURCE_FILES } from "../../model/limits.ts";
import type { Source } from "../contract.ts";
import { limitFault } from "../faults.ts";
import { combine, type Traits } from "../helm/traits.ts";
import { digestOf, type Input, type Layout, snapshotMemo } from "../inputs.ts";
import { childOf } from "../paths.ts";
import type { BuildOptions } from "./build-options.ts";
import { additionsOf, type Additions } from "./edits.ts";
import { surveyFolder } from "./folder.ts";
import type { Place, Survey } from "./survey.ts";

/** Where the source's own repository is laid out. Remote bases stand beside it. */
export const MOUNT = "wetdiff-source";

/** All that one `kustomize build` reads. */
export interface Graph {
  readonly layout: Layout;
  readonly digest: string;
  /** By kustomization. */
  readonly inputs: readonly (readonly Input[])[];
  /** Set when it inflates charts. */
  readonly charts: Traits | undefined;
  /** Every file is the source's own, unchanged and at its own path. */
  readonly isVerbatim: boolean;
  readonly fault: Fault | undefined;
}

const surveys = snapshotMemo<Promise<Survey>>();
const graphs = snapshotMemo<Promise<Graph>>();

export function graphOf(source: Source, options: BuildOptions): Promise<Graph> {
  const { request, fetched, directory } = source;
  const additions = additionsOf(source);
  const variant = JSON.stringify([
    options.enablesHelm,
    options.enablesPlugins,
    options.enablesHelm && request.repositories,
  ]);
  const survey = (place: Place): Promise<Survey> =>
    surveys(request.sources, place.fetched, `${variant} ${nameOf(place)}`, () =>
      surveyFolder(place, { request, options }),
    );
  const start: Place = { fetched, mount: MOUNT, directory };
  const first = (given?: Additions): Promise<Survey> =>
    given ? surveyFolder(start, { request, options, additions: given }) : survey(start);
  return graphs(request.sources, fetched, JSON.stringify([variant, directory, additions]), async () =>
    joined(await closure(start, await first(additions), survey), start),
  );
}

/** A cycle ends here, and is left for kustomize to refuse. */
async function closure(start: Place, first: Survey, survey: (place: Place) => Promise<Survey>): Promise<Survey[]> {
  const seen = new Set([nameOf(start)]);
  const all = [first];
  for (let wave = [first]; wave.length > 0 && seen.size <= MAX_SOURCE_FILES; all.push(...wave)) {
    const fresh = wave
      .flatMap(({ folders }) => folders)
      .filter((place) => !seen.has(nameOf(place)) && seen.add(nameOf(place)));
    wave = await Promise.all(fresh.map(survey));
  }
  return all;
}

function joined(all: readonly Survey[], start: Place): Graph {
  const layout = new Map<string, Input>();
  for (const survey of all) {
    // A file that was rewritten for one kustomization stays so, though another names it too.
    for (const [path, input] of survey.layout) if (!layout.has(path) || !input.fetched) layout.set(path, input);
  }
  const faults = all.flatMap((survey) => survey.faults);
  if (layout.size > MAX_SOURCE_FILES)
    faults.push(limitFault(`kustomize would read more than ${MAX_SOURCE_FILES} files`));
  const charts = all.flatMap((survey) => survey.charts);
  const isOwn = ([path, input]: [string, Input]): boolean =>
    input.fetched?.snapshot === start.fetched.snapshot && path === childOf(MOUNT, input.path);
  return {
    layout,
    digest: digestOf(layout),
    inputs: all.map((survey) => survey.inputs),
    charts: charts.length > 0 ? combine(charts) : undefined,
    isVerbatim: charts.length === 0 && [...layout].every(isOwn),
    fault: faults.find((fault) => fault instanceof RefusedError) ?? faults[0],
  };
}

function nameOf({ mount, directory }: Place): string {
  return childOf(mount, directory);
}
