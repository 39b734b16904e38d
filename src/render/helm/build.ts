import { asFault, certain, type Fault, RefusedError } from "../../support/errors.ts";
import type { Source } from "../contract.ts";
import { type Input, inputAt } from "../inputs.ts";
import { memoAcrossSides, type Reusable } from "../reuse.ts";
import { everyInputOf } from "./bundle.ts";
import { type Chart, linksIn, loadChart } from "./chart.ts";
import { withDependencies } from "./dependencies.ts";

/** A source's chart with its dependencies in place; or why that could not be done, and all that it might have read. */
export type BuiltChart = Reusable &
  ({ readonly chart: Chart } | { readonly fault: Fault; readonly inputs: readonly Input[] });

const builtCharts = memoAcrossSides<BuiltChart>();

export function builtChartOf(source: Source): Promise<BuiltChart> {
  const { request, fetched, directory, services } = source;
  const key = JSON.stringify([directory, fetched.snapshot.entry(directory)?.id, request.repositories]);
  return builtCharts(services, { sources: request.sources, fetched }, key, () => build(source));
}

async function build({ request, fetched, directory }: Source): Promise<BuiltChart> {
  const tried: Input[] = [];
  const watched = [directory];
  let loaded: Chart | undefined;
  try {
    const own = await loadChart(fetched, directory);
    loaded = own;
    if (!own.files.has("Chart.yaml"))
      throw certain(new RefusedError(`${directory || "."}: Chart.yaml file is missing`));
    const chart = await withDependencies(own, { request, fetched, directory, tried, watched });
    return { chart, watched: [...watched, ...linksIn(chart)] };
  } catch (error) {
    const inputs = [
      ...watched.map((path) => inputAt(fetched, path)),
      ...(loaded ? everyInputOf(loaded) : []),
      ...tried,
    ];
    // A symlink can put the cause anywhere in the repository, so watch all of it, unless a download failed.
    const fault = asFault(error);
    return {
      fault,
      inputs,
      watched: loaded && !(fault instanceof RefusedError) ? [...watched, ...linksIn(loaded)] : [""],
    };
  }
}
