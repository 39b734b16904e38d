// Stands in for `helmfile template`. helmfile itself is never run, since a helmfile can start programs and read any file.

import type { HelmOptions } from "../../model/argocd.ts";
import { NAMES_SOURCE } from "../../queries/prefilters.ts";
import { asFault, type Fault, RefusedError } from "../../support/errors.ts";
import { isObject, type Json, type JsonObject, listAt, objectAt, stringAt, stringsIn } from "../../support/json.ts";
import { parentOf } from "../../support/paths.ts";
import { resolvePlain } from "../../kubernetes/yaml/scalars.ts";
import { type Input, textOf } from "../inputs.ts";
import { type Flags, parseFlags } from "../stand-ins/flags.ts";
import { apiVersionsIn, parametersOf, prepareRelease } from "../stand-ins/helm.ts";
import { mergeMaps } from "../stand-ins/merge.ts";
import type { Output } from "../stand-ins/output.ts";
import { asString } from "../stand-ins/scalar.ts";
import { checkKnown, fileIn, type Shell } from "../stand-ins/state.ts";
import { unsupported } from "../stand-ins/unsupported.ts";
import { helmfilesIn, statesIn } from "./files.ts";
import { checkHooks, type Helmfile, helmReleaseOf, isSelected, resolveRelease } from "./releases.ts";
import { type Invocation, loadState, templateDataOf } from "./state.ts";
import { mergedValuesOf, pathsMatching } from "./values.ts";

const FLAGS = [
  "--file -f",
  "--environment -e",
  "--selector -l",
  "--namespace -n",
  "--state-values-set",
  "--state-values-file",
  "--log-level",
  "--concurrency",
  "--args",
  "--kube-version",
  "--set",
  "--api-versions",
]
  .map((flag) => `${flag} =`)
  .concat("--quiet -q", "--no-color", "--debug", "--allow-no-matching-release", "--skip-deps", "--skip-refresh")
  .concat("--include-crds", "--skip-tests", "--skip-needs");

interface Selected {
  readonly release: JsonObject;
  readonly helmfile: Helmfile;
}

export async function prepareHelmfile(args: readonly string[], shell: Shell): Promise<Output> {
  // What `--args` passes on to Helm is read as helmfile's own flags of the same names.
  const forHelm = parseFlags("helmfile", args, FLAGS).all("--args").join(" ").split(/\s+/).filter(Boolean);
  const flags = parseFlags("helmfile", [...args, ...forHelm], FLAGS);
  const [command] = flags.positional;
  if (command === "repos" || command === "deps") return [];
  if (command !== "template") throw unsupported(`helmfile ${command}`);
  const environment = flags.last("--environment") || shell.variables.get("HELMFILE_ENVIRONMENT") || "default";
  checkKnown([environment]);
  const invocation: Invocation = {
    shell,
    environment,
    namespace: flags.last("--namespace"),
    overrides: await overridesIn(flags, shell),
    loaded: { count: 0 },
  };
  const path = flags.last("--file");
  const files = path
    ? filesAt(shell, path)
    : helmfilesIn(shell.source.fetched, shell.directory).map((each) => fileIn(shell.source, each));
  if (files.length === 0) throw new RefusedError(`${shell.directory || "."} has no helmfile`);
  const selected = await releasesIn(files, invocation, flags.all("--selector"));
  if (selected.length === 0 && !flags.has("--allow-no-matching-release"))
    throw new RefusedError(`no release matches the selector in the environment ${invocation.environment}`);
  return prepareAll(selected, {
    skipCrds: !flags.has("--include-crds"),
    skipTests: flags.has("--skip-tests"),
    kubeVersion: flags.last("--kube-version"),
    apiVersions: apiVersionsIn(flags, shell),
    parameters: flags.all("--set").flatMap((each) => parametersOf(each)),
  });
}

/** Records what every release reads before it throws the first fault. */
async function prepareAll(selected: readonly Selected[], common: HelmOptions): Promise<Output> {
  const prepare = async ({ release, helmfile }: Selected): Promise<Output> => {
    const { source } = helmfile.shell;
    const helm = await helmReleaseOf(release, helmfile, common);
    // A root only counts for its Applications, so a chart that is given no source need not be fetched.
    if (source.request.root && typeof helm.chart !== "string") {
      const texts = await Promise.all(helm.values.map(textOf));
      if (!texts.some((text) => NAMES_SOURCE.test(text) || text.includes('"repoURL":'))) return [];
    }
    return [{ unit: await prepareRelease(source, helm) }];
  };
  const results: (Output | Fault)[] = await Promise.all(selected.map((each) => prepare(each).catch(asFault)));
  return results.flatMap((result) => {
    if (result instanceof Error) throw result;
    return result;
  });
}

async function overridesIn(flags: Flags, shell: Shell): Promise<JsonObject> {
  const context = { shell, data: {}, missingFileHandler: undefined };
  const assigned = flags
    .all("--state-values-set")
    .flatMap((each) => parametersOf(each))
    .map(({ name = "", value = "" }) =>
      objectAt(name.split(".").reduceRight<Json>((inner, key) => ({ [key]: inner }), resolvePlain(value))),
    );
  return assigned.reduce(mergeMaps, await mergedValuesOf(flags.all("--state-values-file"), context));
}

function filesAt(shell: Shell, entry: string): Input[] {
  const { source } = shell;
  const paths = pathsMatching(shell, entry);
  if (paths.length === 0) throw new RefusedError(`no helmfile matches ${entry}`);
  return paths
    .flatMap((path) =>
      source.fetched.snapshot.resolve(path)?.kind === "directory" ? statesIn(source.fetched, path) : path,
    )
    .map((path) => fileIn(source, path));
}

async function releasesIn(
  files: readonly Input[],
  outer: Invocation,
  selectors: readonly string[],
): Promise<Selected[]> {
  const selected: Selected[] = [];
  for (const file of files) {
    const shell = { ...outer.shell, directory: parentOf(file.path) };
    const invocation = { ...outer, shell };
    const state = await loadState(file, invocation);
    const { document } = state;
    const helmfile: Helmfile = { shell, file, document, data: templateDataOf(state, invocation) };
    checkHooks(document);
    for (const entry of listAt(document, "helmfiles")) {
      const context = { shell, data: helmfile.data, missingFileHandler: undefined };
      const overrides = mergeMaps(await mergedValuesOf(listAt(entry, "values"), context), outer.overrides);
      const own = objectAt(entry).selectors;
      const nested = filesAt(shell, stringAt(entry, "path") ?? asString(entry));
      selected.push(
        ...(await releasesIn(nested, { ...invocation, overrides }, own ? stringsIn(listAt(own)) : selectors)),
      );
    }
    // helmfile passes over a file that does not define the environment.
    if (outer.environment !== "default" && !Object.hasOwn(objectAt(document, "environments"), outer.environment))
      continue;
    for (const given of listAt(document, "releases").filter(isObject)) {
      const release = await resolveRelease(given, helmfile);
      if (isSelected(release, selectors, helmfile)) selected.push({ release, helmfile });
    }
  }
  return selected;
}
