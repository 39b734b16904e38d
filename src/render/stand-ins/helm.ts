// `helm template`, as a plugin, helmfile or Tanka calls it, done by wetdiff's own Helm renderer.

import type { HelmOptions } from "../../model/argocd.ts";
import { RefusedError } from "../../support/errors.ts";
import type { RenderUnit, Source } from "../contract.ts";
import { escapingLinkRefusal, fetchChart } from "../fetch.ts";
import { prepareHelm } from "../helm/index.ts";
import type { Input } from "../inputs.ts";
import { type Flags, parseFlags } from "./flags.ts";
import { joinUnits, type Output } from "./output.ts";
import { folderIn, readValues, type Shell } from "./state.ts";
import { unsupported } from "./unsupported.ts";

export interface Release {
  /** A folder of the source's repository, or a chart to fetch. */
  readonly chart: string | RemoteChart;
  readonly options: HelmOptions;
  /** In rising precedence. */
  readonly values: readonly Input[];
}

export interface RemoteChart {
  readonly repoURL: string;
  readonly chart: string;
  readonly version: string;
}

const TEMPLATE_FLAGS = [
  "--values -f",
  "--namespace -n",
  "--name-template",
  "--set",
  "--set-string",
  "--kube-version",
  "--api-versions -a",
  "--repo",
  "--version",
]
  .map((flag) => `${flag} =`)
  .concat("--include-crds", "--skip-crds", "--skip-tests", "--skip-schema-validation", "--dependency-update")
  .concat("--debug", "--create-namespace", "--release-name");

export async function prepareRelease(source: Source, { chart, options, values }: Release): Promise<RenderUnit> {
  const place =
    typeof chart === "string"
      ? { directory: chart }
      : { directory: "", fetched: await fetchChart(source.request, chart) };
  const release: Source = { ...source, ...place, file: undefined, spec: { helm: options } };
  const refusal = escapingLinkRefusal(release.fetched);
  if (refusal) throw refusal;
  source.reads.inputs.push(values);
  return joinUnits(await prepareHelm(release, { layers: values, fileParameters: new Map() }));
}

/** A chart named as `REPOSITORY/CHART` or `oci://HOST/CHART`. Undefined for any other name, which is a folder's. */
export function remoteChartOf(
  name: string,
  version: string | undefined,
  repositories: ReadonlyMap<string, string>,
): RemoteChart | undefined {
  const [first = "", ...rest] = name.split("/");
  const known = repositories.get(first);
  if (first !== "oci:" && !known) return undefined;
  const names = (known ? [known.replace(/\/$/, ""), ...rest].join("/") : name).replace(/^oci:\/\//, "").split("/");
  return { chart: names.pop() ?? "", repoURL: names.join("/"), version: version || "*" };
}

/** The parameters of one `--set`. They are taken literally, so a dollar sign is escaped. */
export function parametersOf(assignments: string, forceString = false): NonNullable<HelmOptions["parameters"]> {
  return (assignments.match(/(?:\\.|\{[^{}]*\}|[^,])+/gs) ?? []).map((pair) => {
    const [name, ...value] = pair.split("=");
    return { name, value: value.join("=").split("$").join("$$"), forceString };
  });
}

export async function helmCommand(args: readonly string[], shell: Shell, input: Output): Promise<Output> {
  const [command = "", ...rest] = args[0] === "secrets" ? args.slice(1) : args;
  if (command === "template") return template(parseFlags("helm", rest, TEMPLATE_FLAGS), shell, input);
  const [verb, name = "", url = ""] = rest.filter((arg) => !arg.startsWith("-"));
  if (command === "repo" && verb === "add") shell.repositories.set(name, url);
  // These only prepare the container. The renderer fetches a chart's dependencies itself.
  if (/^(?:init|plugin|repo|registry|dep|dependency|dependencies)$/.test(command)) return [];
  throw unsupported(`helm ${command}`);
}

async function template(flags: Flags, shell: Shell, input: Output): Promise<Output> {
  const [name, givenName, ...extra] = flags.positional.toReversed();
  if (name === undefined || extra.length > 0) throw new RefusedError("helm template takes a name and a chart");
  const [repoURL, version = "*"] = [flags.last("--repo"), flags.last("--version")];
  const remote = repoURL ? { repoURL, chart: name, version } : remoteChartOf(name, version, shell.repositories);
  const withInput = { ...shell, written: new Map(shell.written).set("/dev/stdin", input) };
  const values: Input[] = [];
  for (const path of flags.all("--values").flatMap((list) => list.split(","))) {
    values.push(await readValues(withInput, path === "-" ? "/dev/stdin" : path));
  }
  const options: HelmOptions = {
    releaseName: givenName ?? flags.last("--name-template") ?? "release-name",
    namespace: flags.last("--namespace") || "default",
    parameters: [
      ...flags.all("--set").flatMap((each) => parametersOf(each)),
      ...flags.all("--set-string").flatMap((each) => parametersOf(each, true)),
    ],
    kubeVersion: flags.last("--kube-version"),
    apiVersions: apiVersionsIn(flags, shell),
    skipCrds: !flags.has("--include-crds"),
    skipTests: flags.has("--skip-tests"),
    skipSchemaValidation: flags.has("--skip-schema-validation"),
  };
  const unit = await prepareRelease(shell.source, { chart: remote ?? folderIn(shell, name), options, values });
  return [{ unit, tool: "helm" }];
}

/** Undefined when the command passes on the cluster's own. */
export function apiVersionsIn(flags: Flags, { variables }: Shell): string[] | undefined {
  const given = flags.all("--api-versions").join(",");
  return given === variables.get("KUBE_API_VERSIONS") ? undefined : given.split(",").filter(Boolean);
}
