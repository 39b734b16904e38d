import type { Plugin } from "../../config/plugins.ts";
import { parseManifests } from "../../kubernetes/yaml/index.ts";
import type { Sources } from "../../model/sources.ts";
import { asFault, RefusedError } from "../../support/errors.ts";
import { toJsonText } from "../../support/json.ts";
import type { RenderUnit, Source } from "../contract.ts";
import { isPluginFault, pluginFault, shorten } from "../faults.ts";
import { inputAt, inputFrom } from "../inputs.ts";
import { detectedType } from "../source-type.ts";
import type { StandIn } from "../stand-ins/index.ts";
import { parsingOutput, unitOf } from "../task.ts";
import { BUILT_IN_TOOLS } from "../tools.ts";
import { commandTask } from "./commands.ts";
import { discoverPlugin, pluginAccepts, pluginName } from "./discovery.ts";
import { inputsBelow, pathsStated } from "./stated-reads.ts";

const unfetched = (): Promise<never> =>
  Promise.reject(pluginFault("nothing is fetched for a plugin that will not run"));
const NO_SOURCES: Sources = { git: unfetched, chart: unfetched, artifact: unfetched, download: unfetched };

/** The plugin of the config that a source's `plugin` block asks for. A root that names one file is left to a stand-in. */
export async function declaredPluginFor(source: Source): Promise<Plugin | undefined> {
  const wanted = source.spec.plugin?.name;
  if (source.file) return undefined;
  return wanted ? source.services.plugins.find((plugin) => pluginName(plugin) === wanted) : discoverPlugin(source);
}

export async function prepareUndeclaredPlugin(source: Source): Promise<StandIn> {
  const wanted = source.spec.plugin?.name;
  try {
    const standIn = await (await import("../stand-ins/index.ts")).prepareStandIn(source);
    if (standIn) return standIn;
    throw pluginFault(wanted ? `The plugin ${wanted} is not declared` : "No declared plugin accepts this source");
  } catch (error) {
    if (isPluginFault(error)) await noteLikelyInputs(source);
    throw error;
  }
}

export async function preparePlugin(source: Source, plugin: Plugin): Promise<RenderUnit[]> {
  const wanted = source.spec.plugin?.name;
  const { reads } = plugin;
  source.reads.inputs.push(
    reads
      ? [...inputsBelow(source, pathsStated(source, reads)), inputFrom("plugin", toJsonText(plugin.spec))]
      : [inputAt(source.fetched, "")],
  );
  if (wanted && (await pluginAccepts(plugin, source)) === false) {
    throw new RefusedError(`could not find cmp-server plugin with name "${wanted}" supporting the given repository`);
  }
  const { init, generate } = plugin.spec;
  const unit = unitOf(source, commandTask(source, init?.command.length ? [init, generate] : [generate], reads), {
    volatility: { isRandom: true },
    interpret: ({ ok, text }) => {
      if (!ok) throw new RefusedError(`the plugin ${pluginName(plugin)} failed: ${shorten(text)}`);
      return parsingOutput(`the plugin ${pluginName(plugin)}`, () => parseManifests(text)).map(({ object }) => ({
        object,
      }));
    },
  });
  return [{ ...unit, readsApiVersions: true, isOpaque: !reads }];
}

/**
 * A plugin can read the whole repository, but if that counted for one that cannot be run, every pull request would fail.
 * What counts is its folder, what Helm or kustomize would read from there, and its `manifest-generate-paths`.
 */
async function noteLikelyInputs(source: Source): Promise<void> {
  const { fetched, request, reads } = source;
  const annotation = request.application.metadata.annotations?.["argocd.argoproj.io/manifest-generate-paths"] ?? "";
  const watched = annotation.split(";").flatMap((entry) => entry.trim() || []);
  const [folder = "", ...others] = pathsStated(source, watched);
  reads.inputs.push(
    inputsBelow(source, [folder]),
    others.map((path) => inputAt(fetched, path)),
  );
  const type = detectedType(source);
  if (type === "directory") return;
  // A copy has its own cache, so a chart loaded without fetching is not reused by Applications that do fetch.
  const services = { ...source.services };
  await BUILT_IN_TOOLS[type]({ ...source, services, request: { ...request, sources: NO_SOURCES } }).catch(asFault);
}
