// Mirrors Argo CD v3.5.1: util/helm/cmd.go.

import { RefusedError } from "../../support/errors.ts";
import type { Source } from "../contract.ts";
import { substitute } from "../environment.ts";
import { pluginFault } from "../faults.ts";
import type { Input } from "../inputs.ts";
import type { Values } from "./values.ts";

/** The workspace folder of all value files, each named by its id. It stands beside the chart's. */
export const WORKSPACE_VALUES_FOLDER = "values";

/**
 * Argo CD's flags for `helm template`, except the API versions. Each is one argument, so no value can be taken for a
 * flag.
 */
export function flagsOf({ spec, request, variables }: Source, values: Values, kubeVersion: string): string[] {
  const { helm = {} } = spec;
  const { metadata, spec: application } = request.application;
  const namespace = helm.namespace || application.destination.namespace;
  const parameters = (isString: boolean): string[] => {
    const given = (helm.parameters ?? []).filter(({ forceString = false }) => forceString === isString);
    const last = new Map(given.map(({ name = "", value = "" }) => [name, value]));
    return [...last].map(([name, value]) => `${name}=${escapeCommas(substitute(value, variables))}`);
  };
  return [
    `--name-template=${checkedNameTemplate(helm.releaseName || metadata.name)}`,
    ...(namespace ? [`--namespace=${namespace}`] : []),
    ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
    ...parameters(false).map((pair) => `--set=${pair}`),
    ...parameters(true).map((pair) => `--set-string=${pair}`),
    ...[...values.fileParameters].map(([name, file]) => `--set-file=${checkedFileKey(name)}=${pathOf(file)}`),
    ...values.layers.map((file) => `--values=${pathOf(file)}`),
    ...(helm.skipCrds ? [] : ["--include-crds"]),
    ...(helm.skipSchemaValidation ? ["--skip-schema-validation"] : []),
    ...(helm.skipTests ? ["--skip-tests"] : []),
  ];
}

export function pathOf(valueFile: Input): string {
  return `../${WORKSPACE_VALUES_FOLDER}/${valueFile.id}`;
}

/** Helm runs a release name as a template, in which `getHostByName` makes a real DNS lookup. */
export function checkedNameTemplate(name: string): string {
  if (name.includes("getHostByName")) throw pluginFault("the release name is a template that looks up a host");
  return name;
}

function escapeCommas(value: string): string {
  return value.startsWith("{") && value.endsWith("}") ? value : value.replace(/(?<!\\),/g, "\\,");
}

/** Helm would read what follows an equals sign as a path on this machine. */
function checkedFileKey(name: string): string {
  if (name.replace(/\\./gs, "").includes("=")) throw new RefusedError(`the file parameter ${name} has = in its name`);
  return name;
}
