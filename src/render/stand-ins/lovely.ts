// Stands in for argocd-lovely-plugin, which renders each folder with helmfile or Helm, and then with kustomize.

import { dumpYaml, parseYaml } from "../../kubernetes/yaml/index.ts";
import { listAt, objectAt } from "../../support/json.ts";
import { childOf } from "../../support/paths.ts";
import { helmfilesIn } from "../helmfile/files.ts";
import { prepareHelmfile } from "../helmfile/index.ts";
import { helmCommand } from "./helm.ts";
import { kustomizeCommand } from "./kustomize.ts";
import { mergeMaps } from "./merge.ts";
import { type Output, textOfOutput } from "./output.ts";
import { manifestsBelow } from "./plain-files.ts";
import { checkKnown, readFile, type Shell } from "./state.ts";
import { unsupported } from "./unsupported.ts";

const YAML_NAME = /^[^.].*\.ya?ml$/;
const RENDERED = "_lovely_resource.yaml";
const FILLS_PLACEHOLDERS = /^\s*argocd-vault-(?:replacer|plugin generate)[\w\s./:=-]*$/;
const NEEDS_THE_PLUGIN = [
  ..."PLUGINS_YAML PREPROCESSORS_YAML DETECTION_REGEX".split(" "),
  ..."HELM_PATCH KUSTOMIZE_PATCH HELMFILE_MERGE HELMFILE_PATCH".split(" "),
];

export async function lovelyCommand(_: readonly string[], shell: Shell): Promise<Output> {
  const needed = NEEDS_THE_PLUGIN.find((name) => settingOf(shell, name));
  if (needed) throw unsupported(`LOVELY_${needed}`);
  for (const name of ["PLUGINS", "PREPROCESSORS"]) {
    const commands = settingOf(shell, name)?.split(",").filter(Boolean) ?? [];
    if (!commands.every((command) => FILLS_PLACEHOLDERS.test(command))) throw unsupported(`LOVELY_${name}`);
  }
  const output: Output[] = [];
  for (const directory of packagesBelow(shell, shell.directory))
    output.push(await renderPackage({ ...shell, directory, written: new Map() }));
  return output.flat();
}

function settingOf({ variables }: Shell, name: string): string | undefined {
  const [value] = ["PARAM_", "ARGOCD_ENV_", ""].flatMap((prefix) => variables.get(`${prefix}LOVELY_${name}`) ?? []);
  checkKnown([value ?? ""]);
  return value;
}

/** A setting that holds further arguments. */
function wordsOf(shell: Shell, name: string): string[] {
  const words = settingOf(shell, name)?.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** The outermost folders that hold a YAML file. */
function packagesBelow(shell: Shell, folder: string): string[] {
  const children = shell.source.fetched.snapshot.children(folder);
  if (children.some(({ name }) => /\.ya?ml(?:\.gotmpl)?$|^helmfile\.d$/.test(name))) return [folder];
  return children.flatMap(({ kind, path }) => (kind === "directory" ? packagesBelow(shell, path) : []));
}

async function renderPackage(shell: Shell): Promise<Output> {
  const { source, directory, written } = shell;
  const has = (name: string): boolean => source.fetched.snapshot.entry(childOf(directory, name)) !== undefined;
  const crds = (name: string): string[] => (settingOf(shell, name) === "false" ? [] : ["--include-crds"]);
  let rendered: Output | undefined;
  if (helmfilesIn(source.fetched, directory).length > 0) {
    rendered = await prepareHelmfile(
      ["template", ...crds("HELMFILE_CRDS"), ...wordsOf(shell, "HELMFILE_TEMPLATE_PARAMS")],
      shell,
    );
  } else if (has("Chart.yaml")) {
    rendered = await renderChart(shell, crds("HELM_CRDS"));
  }
  const kustomization = ["kustomization.yaml", "kustomization.yml"].find(has);
  if (!kustomization) return rendered ?? manifestsBelow(shell, directory, YAML_NAME);

  const merge = settingOf(shell, "KUSTOMIZE_MERGE");
  if (merge || rendered) {
    const own = objectAt(parseYaml(textOfOutput(await readFile(shell, kustomization))));
    const merged = mergeMaps(own, objectAt(parseYaml(merge ?? "")));
    const resources = [...listAt(merged, "resources"), ...(rendered ? [RENDERED] : [])];
    written.set(childOf(directory, kustomization), [{ text: dumpYaml({ ...merged, resources }) }]);
    if (rendered) written.set(childOf(directory, RENDERED), rendered);
  }
  return kustomizeCommand(["build", "--enable-helm", ...wordsOf(shell, "KUSTOMIZE_PARAMS")], shell);
}

function renderChart(shell: Shell, crds: readonly string[]): Promise<Output> {
  const own = (name: string): string => shell.variables.get(name) ?? "";
  // The merge goes into the first values file, so it wins over that one alone.
  const [first, ...later] = wordsOf(shell, "HELM_VALUES");
  const merge = settingOf(shell, "HELM_MERGE");
  const files = [first ?? [], merge ? "-" : [], later].flat();
  const name = settingOf(shell, "HELM_NAME") ?? own("ARGOCD_APP_NAME");
  const args = [
    ...crds,
    ...wordsOf(shell, "HELM_TEMPLATE_PARAMS"),
    ...files.map((file) => `--values=${file}`),
    `--api-versions=${own("KUBE_API_VERSIONS")}`,
    `--namespace=${settingOf(shell, "HELM_NAMESPACE") ?? own("ARGOCD_APP_NAMESPACE")}`,
  ];
  return helmCommand(["template", ...args, name, "."], shell, [{ text: merge ?? "" }]);
}
