import type { Plugin } from "../../config/plugins.ts";
import { parseManifests } from "../../kubernetes/yaml/index.ts";
import type { Sources } from "../../model/sources.ts";
import { asFault, RefusedError } from "../../support/errors.ts";
import { isGlob, joinFromRoot } from "../../support/paths.ts";
import type { Part, Source } from "../contract.ts";
import { pluginFault, shorten } from "../faults.ts";
import type { BuiltChart } from "../helm/build.ts";
import { inputAt } from "../inputs.ts";
import type { Graph } from "../kustomize/graph.ts";
import { expandGlob, walk } from "../paths.ts";
import { memoAcrossViews } from "../reuse.ts";
import { detectedType } from "../source-type.ts";
import { parsingOutput, partOf } from "../task.ts";
import { BUILT_IN_TOOLS } from "../tools.ts";
import { commandTask } from "./commands.ts";
import { accepts, discoverPlugin, nameOf } from "./discovery.ts";

const unfetched = (): Promise<never> =>
  Promise.reject(pluginFault("nothing is fetched for a plugin that will not run"));
const NO_SOURCES: Sources = { git: unfetched, chart: unfetched, artifact: unfetched, download: unfetched };

/** `discovered` is the plugin that has already claimed a source without a `plugin` block. */
export async function preparePlugin(source: Source, discovered?: Plugin): Promise<Part[]> {
  const wanted = source.spec.plugin?.name;
  const named = source.services.plugins.find((plugin) => nameOf(plugin) === wanted);
  const plugin = discovered ?? (wanted ? named : await discoverPlugin(source));
  if (!plugin) {
    await noteLikelyInputs(source);
    throw pluginFault(wanted ? `the plugin ${wanted} is not declared` : "no declared plugin accepts this source");
  }
  source.notes.inputs.push([inputAt(source.fetched, "")]);
  if (named && (await accepts(named, source)) === false) {
    throw new RefusedError(`could not find cmp-server plugin with name "${wanted}" supporting the given repository`);
  }
  const { init, generate } = plugin.spec;
  const part = partOf(source, commandTask(source, init?.command.length ? [init, generate] : [generate]), {
    volatility: { isRandom: true },
    interpret: ({ ok, text }) => {
      if (!ok) throw new RefusedError(`the plugin ${nameOf(plugin)} failed: ${shorten(text)}`);
      return parsingOutput(`the plugin ${nameOf(plugin)}`, () => parseManifests(text)).map(({ object }) => ({
        object,
      }));
    },
  });
  return [{ ...part, readsApiVersions: true, isOpaque: true }];
}

/**
 * A plugin can read the whole repository, but if that counted for one that cannot be run, every pull request would fail.
 * What counts is its folder, what Helm or kustomize would read from there, and its `manifest-generate-paths`.
 */
async function noteLikelyInputs(source: Source): Promise<void> {
  const { fetched, directory, request, notes } = source;
  const annotation = request.application.metadata.annotations?.["argocd.argoproj.io/manifest-generate-paths"] ?? "";
  const watched = annotation
    .split(";")
    .flatMap((entry) => (entry.trim() ? (joinFromRoot(directory, entry.trim()) ?? []) : []))
    .flatMap((path) => (isGlob(path) ? expandGlob(fetched, path) : [path]));
  notes.inputs.push(
    [directory, ...watched].map((path) => inputAt(fetched, path)),
    walk(fetched, directory, () => true).flatMap(({ inputs }) => inputs),
  );
  const type = detectedType(source);
  if (type === "directory") return;
  // What is found without fetching must not be remembered for the Applications that do fetch.
  const services = { ...source.services, charts: memoAcrossViews<BuiltChart>(), graphs: memoAcrossViews<Graph>() };
  await BUILT_IN_TOOLS[type]({ ...source, services, request: { ...request, sources: NO_SOURCES } }).catch(asFault);
}
